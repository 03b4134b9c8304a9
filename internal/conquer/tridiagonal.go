package conquer

import "math"

func (it *iteration) diagonalizeTridiagonal() bool { return it.eachBlock(it.sweepTridiagonal) }

// sweepTridiagonal does one step of QR iteration without forming T − shift·I. The first rotation is that of the shifted matrix.
// It makes a bulge beside the band, which the others chase out at the far end. The element between rows i and i+step is e[i+back].
func (it *iteration) sweepTridiagonal(from, to, step int) {
	d, e, back := it.d, it.e, min(step, 0)

	// Wilkinson's shift is the eigenvalue of the last 2×2 block that is nearer to its last element.
	corner := e[to-step+back]
	half, square := float64((d[to-step]-d[to])/2), float64(corner*corner)
	shift := d[to] - square/(half+math.Copysign(math.Sqrt(float64(half*half)+square), half))

	// moved is what the last rotation took from its second diagonal element, and added to its first.
	c, s, moved, x, count := 1.0, 1.0, 0.0, d[from]-shift, 0
	for i := from; i != to; i, count = i+step, count+1 {
		bulge, beside := float64(s*e[i+back]), float64(c*e[i+back])
		var length float64
		if c, s, length = rotation(x, bulge); i != from {
			e[i-step+back] = length
		}
		diagonal := d[i] - moved
		t := float64((d[i+step]-diagonal)*s) + float64((beside+beside)*c)
		moved = float64(s * t)
		d[i], x = diagonal+moved, float64(c*t)-beside
		it.right.record(count, c, s)
	}
	d[to], e[to-step+back] = d[to]-moved, x
	it.right.apply(count, from, step)
}

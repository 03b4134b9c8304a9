package conquer

import "math"

func (it *iteration) diagonalizeTridiagonal() bool { return it.eachBlock(it.sweepTridiagonal) }

// sweepTridiagonal does one step of QR iteration. The element between rows i and i+step is e[i+back].
//
// No rotation waits for the square root of the one before. All follow from the leading minors of T − shift·I, which obey
// pᵢ₊₁ = (dᵢ₊₁ − shift)·pᵢ − eᵢ²·pᵢ₋₁. With Rᵢ² = pᵢ² + eᵢ²·Rᵢ₋₁², rotation i has c = pᵢ/Rᵢ and s = eᵢ·Rᵢ₋₁/Rᵢ.
func (it *iteration) sweepTridiagonal(from, to, step int) {
	d, e, back := it.d, it.e, min(step, 0)

	// Wilkinson's shift is the eigenvalue of the last 2×2 block that is nearer to its last element.
	corner := e[to-step+back]
	half, square := float64((d[to-step]-d[to])/2), float64(corner*corner)
	shift := d[to] - square/(half+math.Copysign(math.Sqrt(float64(half*half)+square), half))

	// open is the shifted diagonal element that the last rotation left unfinished.
	minor, open := d[from]-shift, d[from]-shift
	earlier, normSquared, norm, unit, s, count := 1.0, 1.0, 1.0, 1.0, 0.0, 0
	for i := from; i != to; i, count = i+step, count+1 {
		if !isModerate(normSquared) { // only ratios matter
			minor, earlier = float64(minor*unit), float64(earlier*unit)
			normSquared, norm, unit = 1, 1, 1
		}
		beside, next := e[i+back], d[i+step]
		square = float64(beside * beside)
		normSquared = float64(minor*minor) + float64(square*normSquared)
		minor, earlier = float64((next-shift)*minor)-float64(square*earlier), minor
		beside, norm = float64(beside*norm), math.Sqrt(normSquared)
		if i != from {
			e[i-step+back] = float64(s * norm * unit)
		}
		unit = 1 / norm
		c := float64(earlier * unit)
		s = float64(beside * unit)
		opened := float64(c * minor * unit)
		d[i], open = next+(open-opened), opened
		it.right.record(count, c, s)
	}
	d[to], e[to-step+back] = open+shift, float64(s*minor*unit)
	it.right.apply(count, from, step)
}

// isModerate reports whether a sum of squares can take a few more factors and stay in range.
func isModerate(square float64) bool { return 0x1p-200 < square && square < 0x1p200 }

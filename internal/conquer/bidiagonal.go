package conquer

import "math"

func (it *iteration) diagonalizeBidiagonal() bool {
	if len(it.e) == len(it.d) {
		it.clearExtraColumn()
	}
	converged := it.eachBlock(it.sweepBidiagonal)
	for i, value := range it.d {
		if it.d[i] = math.Abs(value); value < 0 && it.right.cols > 0 {
			it.right.k.Scal(-1, it.right.rows.Row(i, it.right.cols))
		}
	}
	return converged
}

// clearExtraColumn makes an n×(n+1) matrix square. Rotations from the right make it lower bidiagonal, with zeros in its last
// column, and others from the left make it upper again.
func (it *iteration) clearExtraColumn() {
	d, e, n := it.d, it.e, len(it.d)
	for turn, side := range [...]*rotated{it.right, it.left} {
		for i := range n - turn {
			c, s, length := rotation(d[i], e[i])
			if d[i] = length; i+1 < n {
				e[i], d[i+1] = float64(s*d[i+1]), float64(c*d[i+1])
			}
			side.record(i, c, s)
		}
		if n > turn {
			side.apply(n-turn, 0, 1)
		}
	}
}

// sweepBidiagonal does one step of QR iteration on BᵀB, by rotations of B from each side in turn (Golub and Kahan, 1965).
// An upward sweep is a downward one on Bᵀ in reverse order, so its sides change places.
func (it *iteration) sweepBidiagonal(from, to, step int) {
	d, e, back, left, right := it.d, it.e, min(step, 0), it.left, it.right
	if step < 0 {
		left, right = right, left
	}
	least, largest := math.Abs(d[to]), math.Abs(d[to])
	for i := from; i != to; i += step {
		least, largest = lesser(least, math.Abs(d[i])), greater(largest, greater(math.Abs(d[i]), math.Abs(e[i+back])))
	}
	if least <= float64(largest*it.epsilon) { // a shift cannot get past such an element
		it.sweepWithoutShift(from, to, step, left, right)
	} else {
		it.sweepWithShift(from, to, step, left, right, leastSingularValue(d[to-step], e[to-step+back], d[to]))
	}
	left.apply((to-from)*step, from, step)
	right.apply((to-from)*step, from, step)
}

// These are min and max for numbers that are not NaN, which are quicker.

func lesser(a, b float64) float64 {
	if b < a {
		return b
	}
	return a
}

func greater(a, b float64) float64 {
	if b > a {
		return b
	}
	return a
}

// leastSingularValue returns that of [a b; 0 c], which is its determinant over the other.
func leastSingularValue(a, b, c float64) float64 {
	a, c = math.Abs(a), math.Abs(c)
	square := float64(b * b)
	return float64(2*a*c) / (math.Sqrt(float64((a+c)*(a+c))+square) + math.Sqrt(float64((a-c)*(a-c))+square))
}

func (it *iteration) sweepWithShift(from, to, step int, left, right *rotated, shift float64) {
	d, e, back := it.d, it.e, min(step, 0)
	x, bulge := float64((math.Abs(d[from])-shift)*(math.Abs(d[from])+shift)), float64(d[from]*e[from+back])
	diagonal, beside := d[from], e[from+back]
	for i, count := from, 0; i != to; i, count = i+step, count+1 {
		c, s, length := rotation(x, bulge)
		if i != from {
			e[i-step+back] = length
		}
		right.record(count, c, s)
		x, beside = float64(c*diagonal)+float64(s*beside), float64(c*beside)-float64(s*diagonal)
		bulge, diagonal = float64(s*d[i+step]), float64(c*d[i+step])

		c, s, d[i] = rotation(x, bulge)
		left.record(count, c, s)
		x, diagonal = float64(c*beside)+float64(s*diagonal), float64(c*diagonal)-float64(s*beside)
		if i+step != to {
			bulge, beside = float64(s*e[i+step+back]), float64(c*e[i+step+back])
		}
	}
	d[to], e[to-step+back] = diagonal, x
}

// sweepWithoutShift subtracts nothing, so it moves a tiny or zero singular value to the far end (Demmel and Kahan, 1990).
func (it *iteration) sweepWithoutShift(from, to, step int, left, right *rotated) {
	d, e, back := it.d, it.e, min(step, 0)
	rightC, leftC, leftS := 1.0, 1.0, 0.0
	for i, count := from, 0; i != to; i, count = i+step, count+1 {
		var rightS, length float64
		if rightC, rightS, length = rotation(float64(rightC*d[i]), e[i+back]); i != from {
			e[i-step+back] = float64(leftS * length)
		}
		leftC, leftS, d[i] = rotation(float64(leftC*length), float64(rightS*d[i+step]))
		right.record(count, rightC, rightS)
		left.record(count, leftC, leftS)
	}
	last := float64(rightC * d[to])
	d[to], e[to-step+back] = float64(leftC*last), float64(leftS*last)
}

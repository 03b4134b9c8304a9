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

// sweepWithShift chases a bulge. Each rotation clears y against x, and turns the pair (p, q) after them, which makes the next bulge.
// x and y are kept over unit, so that a rotation need not wait for the square root of the one before.
func (it *iteration) sweepWithShift(from, to, step int, left, right *rotated, shift float64) {
	d, e, back := it.d, it.e, min(step, 0)
	x, y := float64((math.Abs(d[from])-shift)*(math.Abs(d[from])+shift)), float64(d[from]*e[from+back])
	p, q, unit := d[from], e[from+back], 1.0
	for turn := range 2 * (to - from) * step {
		var c, s, length, next float64
		if square := float64(x*x) + float64(y*y); isModerate(square) {
			norm := math.Sqrt(square)
			length, unit = float64(norm*unit), 1/norm
			c, s = float64(x*unit), float64(y*unit)
		} else {
			c, s, length = rotation(float64(x*unit), float64(y*unit))
			x, y, unit = c, s, 1
		}
		count := turn >> 1
		if i := from + count*step; turn&1 == 0 {
			right.record(count, c, s)
			if next = d[i+step]; i != from {
				e[i-step+back] = length
			}
		} else {
			left.record(count, c, s)
			if d[i] = length; i+step != to {
				next = e[i+step+back]
			}
		}
		x, y = float64(x*p)+float64(y*q), float64(y*next)
		p, q = float64(c*q)-float64(s*p), float64(c*next)
	}
	d[to], e[to-step+back] = p, float64(x*unit)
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

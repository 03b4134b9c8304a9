package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

func updateAndMultiply[T scalar.Number](mirrors bool) func(from, to, left, right int, a *T, stride int, p, q, r, s, x, y, xRows, yCols *T, triangle bool) {
	return func(from, to, left, right int, a *T, stride int, p, q, r, s, x, y, xRows, yCols *T, triangle bool) {
		left, right = left/scalar.Size[T](), right/scalar.Size[T]()
		for i := from; i < to; i++ {
			start, mirrored := left, left
			if triangle && i >= left {
				start = i & -LineLength[T]()
				mirrored = start + LineLength[T]()
			}
			row := unsafe.Slice(at(a, i*stride), right)
			subtractMultiple(row[start:], *at(p, i), unsafe.Slice(r, right)[start:])
			subtractMultiple(row[start:], *at(q, i), unsafe.Slice(s, right)[start:])
			*at(y, i) += dot(right-start, &row[start], at(x, start))
			for j := mirrored; mirrors && j < right; j++ {
				*at(yCols, j) += scalar.Mul(scalar.Conj(row[j]), *at(xRows, i))
			}
		}
	}
}

func rotateRows[T scalar.Float](count, n int, rotations, a *T, stride int) {
	for i := range count {
		c, s := *at(rotations, 2*i), *at(rotations, 2*i+1)
		rotate(n, at(a, i*stride), at(a, (i+1)*stride), c, s, -s, c, 1, 1)
	}
}

func distance[T scalar.Float](x, origin, slope, offset T) T {
	return T((x - origin) * (T(slope*x) + offset))
}

func secularSums[T scalar.Float](n int, x, y *T, origin, slope, offset, shift T, sums *T) {
	var sum, derivative T
	for i := range n {
		inverse := 1 / (distance(*at(x, i), origin, slope, offset) - shift)
		term := T(*at(y, i) * inverse)
		sum, derivative = sum+term, derivative+T(term*inverse)
	}
	*sums, *at(sums, 1) = sum, derivative
}

func secularVector[T scalar.Float](n int, x, y *T, origin, slope, offset, shift T, v *T) float64 {
	for i := range n {
		*at(v, i) = *at(y, i) / (distance(*at(x, i), origin, slope, offset) - shift)
	}
	return sumSquares(n, v)
}

func secularProduct[T scalar.Float](n int, x, origins, shifts *T, origin, slope, offset T) float64 {
	product := T(1)
	for i := range n {
		product = T(product * ((distance(*at(origins, i), origin, slope, offset) + *at(shifts, i)) / distance(*at(x, i), origin, slope, offset)))
	}
	return float64(product)
}

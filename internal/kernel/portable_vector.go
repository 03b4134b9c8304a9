package kernel

import (
	"math"
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

func axpy[T scalar.Number](n int, alpha T, x, y *T) {
	checkReach(x, n)
	checkReach(y, n)
	i := 0
	for ; i+4 <= n; i += 4 {
		*within(y, i) += scalar.Mul(alpha, *within(x, i))
		*within(y, i+1) += scalar.Mul(alpha, *within(x, i+1))
		*within(y, i+2) += scalar.Mul(alpha, *within(x, i+2))
		*within(y, i+3) += scalar.Mul(alpha, *within(x, i+3))
	}
	for ; i < n; i++ {
		*within(y, i) += scalar.Mul(alpha, *within(x, i))
	}
}

func scal[T scalar.Number](n int, alpha T, x *T) {
	xs := unsafe.Slice(x, n)
	for i := range xs {
		xs[i] = scalar.Mul(xs[i], alpha)
	}
}

// axpyConj: y += alpha·conj(x).
func axpyConj[T scalar.Complex](n int, alpha T, x, y *T) {
	ys := unsafe.Slice(y, n)
	for i, v := range unsafe.Slice(x, n) {
		ys[i] += scalar.Mul(alpha, conj(v))
	}
}

func conj[T scalar.Complex](x T) T { return T(complex(real(complex128(x)), -imag(complex128(x)))) }

func conjugate[T scalar.Complex](n int, x *T) {
	xs := unsafe.Slice(x, n)
	for i, v := range xs {
		xs[i] = conj(v)
	}
}

func multiply[T scalar.Float](n int, x, y *T) {
	ys := unsafe.Slice(y, n)
	for i, v := range unsafe.Slice(x, n) {
		ys[i] = T(ys[i] * v)
	}
}

func swap[T scalar.Number](n int, x, y *T) {
	xs, ys := unsafe.Slice(x, n), unsafe.Slice(y, n)
	for i, v := range xs {
		xs[i], ys[i] = ys[i], v
	}
}

func rotate[T scalar.Float](n int, x, y *T, h11, h12, h21, h22 T, incX, incY int) {
	for ix, iy := 0, 0; n > 0; n, ix, iy = n-1, ix+incX, iy+incY {
		u, v := *at(x, ix), *at(y, iy)
		*at(x, ix), *at(y, iy) = T(h11*u)+T(h12*v), T(h21*u)+T(h22*v)
	}
}

func axpyStrided[T scalar.Number](n int, alpha T, x, y *T, incX, incY int) {
	for ix, iy := 0, 0; n > 0; n, ix, iy = n-1, ix+incX, iy+incY {
		*at(y, iy) += scalar.Mul(alpha, *at(x, ix))
	}
}

func scalStrided[T scalar.Number](n int, alpha T, x *T, inc int) {
	for i := 0; n > 0; n, i = n-1, i+inc {
		*at(x, i) = scalar.Mul(*at(x, i), alpha)
	}
}

func moveStrided[T scalar.Number](n int, x, y *T, incX, incY int) {
	for ix, iy := 0, 0; n > 0; n, ix, iy = n-1, ix+incX, iy+incY {
		*at(y, iy) = *at(x, ix)
	}
}

func swapStrided[T scalar.Number](n int, x, y *T, incX, incY int) {
	for ix, iy := 0, 0; n > 0; n, ix, iy = n-1, ix+incX, iy+incY {
		*at(x, ix), *at(y, iy) = *at(y, iy), *at(x, ix)
	}
}

// The sums keep several terms in flight, because each addition waits for the one before.

func dot[T scalar.Number](n int, x, y *T) T {
	checkReach(x, n)
	checkReach(y, n)
	var s0, s1, s2, s3 T
	i := 0
	for ; i+4 <= n; i += 4 {
		s0 += scalar.Mul(*within(x, i), *within(y, i))
		s1 += scalar.Mul(*within(x, i+1), *within(y, i+1))
		s2 += scalar.Mul(*within(x, i+2), *within(y, i+2))
		s3 += scalar.Mul(*within(x, i+3), *within(y, i+3))
	}
	for ; i < n; i++ {
		s0 += scalar.Mul(*within(x, i), *within(y, i))
	}
	return (s0 + s1) + (s2 + s3)
}

func dotStrided[T scalar.Number](n int, x, y *T, incX, incY int) T {
	var s0, s1 T
	ix, iy := 0, 0
	for ; n >= 2; n, ix, iy = n-2, ix+2*incX, iy+2*incY {
		s0 += scalar.Mul(*at(x, ix), *at(y, iy))
		s1 += scalar.Mul(*at(x, ix+incX), *at(y, iy+incY))
	}
	if n == 1 {
		s0 += scalar.Mul(*at(x, ix), *at(y, iy))
	}
	return s0 + s1
}

// dotConj sums a run of terms at a time, which keeps the rounding error of a long sum small.
func dotConj[T scalar.Complex](n int, x, y *T, incX, incY int) (sum T) {
	const run = 64
	for ix, iy := 0, 0; n > 0; n -= run {
		var part T
		for range min(n, run) {
			part += scalar.Mul(conj(*at(x, ix)), *at(y, iy))
			ix, iy = ix+incX, iy+incY
		}
		sum += part
	}
	return sum
}

func dotWide[T scalar.Float](n int, x, y *T) (sum float64) {
	ys := unsafe.Slice(y, n)
	for i, v := range unsafe.Slice(x, n) {
		sum += float64(float64(v) * float64(ys[i]))
	}
	return sum
}

func addWide[T scalar.Float](n int, x *T, y *float64) {
	ys := unsafe.Slice(y, n)
	for i, v := range unsafe.Slice(x, n) {
		ys[i] += float64(v)
	}
}

func sumSquares[T scalar.Float](n int, x *T) float64 { return float64(dot(n, x, x)) }

func sumAbs[T scalar.Float](n int, x *T, inc int) float64 {
	var s0, s1 float64
	i := 0
	for ; n >= 2; n, i = n-2, i+2*inc {
		s0 += math.Abs(float64(*at(x, i)))
		s1 += math.Abs(float64(*at(x, i+inc)))
	}
	if n == 1 {
		s0 += math.Abs(float64(*at(x, i)))
	}
	return s0 + s1
}

// largest returns the first index of the greatest size that is not NaN, and that size.
// Its inner loop keeps the rare update a branch: as a conditional move, every element would wait for the one before.
func largest[T scalar.Float](n int, x *T, inc int) (index int, _ float64) {
	var greatest T
	for i, j := 0, 0; i < n; i, j = i+1, j+inc {
		for ; !exceeds(magnitude(at(x, j)), greatest); i, j = i+1, j+inc {
			if i == n-1 {
				return index, float64(greatest)
			}
		}
		index, greatest = i, magnitude(at(x, j))
	}
	return index, float64(greatest)
}

func largestPair[T scalar.Float](n int, x *T, inc int) (index int, _ float64) {
	var greatest T
	for i, j := 0, 0; i < n; i, j = i+1, j+2*inc {
		for ; !exceeds(magnitude(at(x, j))+magnitude(at(x, j+1)), greatest); i, j = i+1, j+2*inc {
			if i == n-1 {
				return index, float64(greatest)
			}
		}
		index, greatest = i, magnitude(at(x, j))+magnitude(at(x, j+1))
	}
	return index, float64(greatest)
}

// exceeds is a function so that its negation stays true for NaN, which size <= greatest would not be.
func exceeds[T scalar.Float](size, greatest T) bool { return size > greatest }

// magnitude is math.Abs without a conversion to float64 and back.
func magnitude[T scalar.Float](x *T) T {
	if unsafe.Sizeof(*x) == 4 {
		return T(math.Float32frombits(*(*uint32)(unsafe.Pointer(x)) &^ (1 << 31)))
	}
	return T(math.Abs(float64(*x)))
}

func addAbs[T scalar.Float](n int, x, y *T) float64 {
	var sum T
	sums := unsafe.Slice(y, n)
	for i, v := range unsafe.Slice(x, n) {
		size := T(math.Abs(float64(v)))
		sums[i] += size
		sum += size
	}
	return float64(sum)
}

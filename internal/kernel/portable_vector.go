package kernel

import (
	"math"
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

func axpy[T scalar.Number](n int, alpha T, x, y *T) {
	xs, ys := unsafe.Slice(x, n), unsafe.Slice(y, n)
	for i, v := range xs {
		ys[i] += alpha * v
	}
}

func scal[T scalar.Number](n int, alpha T, x *T) {
	xs := unsafe.Slice(x, n)
	for i := range xs {
		xs[i] *= alpha
	}
}

func divide[T scalar.Float](n int, alpha T, x *T) {
	xs := unsafe.Slice(x, n)
	for i := range xs {
		xs[i] /= alpha
	}
}

func conj[T scalar.Complex](x T) T { return T(complex(real(complex128(x)), -imag(complex128(x)))) }

func conjugate[T scalar.Complex](n int, x *T) {
	xs := unsafe.Slice(x, n)
	for i, v := range xs {
		xs[i] = conj(v)
	}
}

func swap[T scalar.Number](n int, x, y *T) {
	xs, ys := unsafe.Slice(x, n), unsafe.Slice(y, n)
	for i, v := range xs {
		xs[i], ys[i] = ys[i], v
	}
}

func rotate[T scalar.Float](n int, x, y *T, h11, h12, h21, h22 T) {
	xs, ys := unsafe.Slice(x, n), unsafe.Slice(y, n)
	for i, u := range xs {
		v := ys[i]
		xs[i], ys[i] = T(h11*u)+T(h12*v), T(h21*u)+T(h22*v)
	}
}

// The sums keep several terms in flight, because each addition waits for the one before.

func dot[T scalar.Number](n int, x, y *T) T {
	var s0, s1, s2, s3 T
	i := 0
	for ; i+4 <= n; i += 4 {
		s0 += *at(x, i) * *at(y, i)
		s1 += *at(x, i+1) * *at(y, i+1)
		s2 += *at(x, i+2) * *at(y, i+2)
		s3 += *at(x, i+3) * *at(y, i+3)
	}
	for ; i < n; i++ {
		s0 += *at(x, i) * *at(y, i)
	}
	return (s0 + s1) + (s2 + s3)
}

func dotConj[T scalar.Complex](n int, x, y *T) (sum T) {
	ys := unsafe.Slice(y, n)
	for i, v := range unsafe.Slice(x, n) {
		sum += conj(v) * ys[i]
	}
	return sum
}

func dotWide[T scalar.Float](n int, x, y *T) (sum float64) {
	ys := unsafe.Slice(y, n)
	for i, v := range unsafe.Slice(x, n) {
		sum += float64(v) * float64(ys[i])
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

func sumAbs[T scalar.Float](n int, x *T) float64 {
	var s0, s1 float64
	for i := 0; i+2 <= n; i += 2 {
		s0 += math.Abs(float64(*at(x, i)))
		s1 += math.Abs(float64(*at(x, i+1)))
	}
	if n%2 == 1 {
		s0 += math.Abs(float64(*at(x, n-1)))
	}
	return s0 + s1
}

func maxAbs[T scalar.Float](n int, x *T) (largest float64) {
	for _, v := range unsafe.Slice(x, n) {
		if size := math.Abs(float64(v)); size > largest {
			largest = size
		}
	}
	return largest
}

func maxAbsOfPairs[T scalar.Float](n int, x *T) float64 {
	var largest T
	for i := range n {
		if size := T(math.Abs(float64(*at(x, 2*i)))) + T(math.Abs(float64(*at(x, 2*i+1)))); size > largest {
			largest = size
		}
	}
	return float64(largest)
}

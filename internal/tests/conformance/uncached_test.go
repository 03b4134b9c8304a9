package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/scalar"
)

// Vectors beyond any cache have kernels of their own. They are too long for the reference, so these sums are exact.
func TestVectorsBeyondAnyCache(t *testing.T) {
	if testing.Short() {
		t.Skip("needs 100 MB")
	}
	const bytes = 33 << 20
	beyondAnyCache[float32](t, bytes)
	beyondAnyCache[float64](t, bytes)
	beyondAnyCache[complex64](t, bytes)
	beyondAnyCache[complex128](t, bytes)
}

// The size is an argument because Go's arm64 assembler rejects so large a constant offset to a complex number.
func beyondAnyCache[T blas.Number](t *testing.T, bytes int) {
	n := bytes/scalar.Size[T]() + 7
	x, y, alpha := make([]T, n), make([]T, n+2), scalar.Make[T](2, -1)
	var dot T
	var sizes, squares float64
	for i := n - 1; i >= 0; i -= 13 {
		x[i] = scalar.Make[T](float64(i%5-2), float64(i%3-1))
		re, im := scalar.Parts(x[i])
		dot, sizes, squares = dot+x[i]*x[i], sizes+math.Abs(re)+math.Abs(im), squares+re*re+im*im
	}
	y[0], y[n+1] = 7, 7
	inside := y[1 : n+1]
	expect := func(routine string, factor T) {
		if !slices.EqualFunc(inside, x, func(got, v T) bool { return got == factor*v }) || y[0] != 7 || y[n+1] != 7 {
			t.Errorf("%s of %d %T is wrong", routine, n, factor)
		}
	}
	blas.Copy(x, inside)
	expect("Copy", 1)
	if got := blas.Dot(x, inside); got != dot {
		t.Errorf("Dot of %d %T = %v, want %v", n, dot, got, dot)
	}
	blas.Axpy(alpha, x, inside)
	expect("Axpy", 1+alpha)
	blas.Scal(alpha, inside)
	expect("Scal", alpha*(1+alpha))
	blas.Scal(-2, inside)
	expect("Scal by a real", -2*alpha*(1+alpha))
	if asum, norm := blas.Asum(x), blas.Nrm2(x); asum != sizes || float32(norm) != float32(math.Sqrt(squares)) {
		t.Errorf("Asum and Nrm2 of %d %T = %v and %v, want %v and %v", n, dot, asum, norm, sizes, math.Sqrt(squares))
	}
	x[n-5000], x[n-3] = 9, -9
	if got := blas.Iamax(x); got != n-5000 {
		t.Errorf("Iamax of %d %T = %d, want %d", n, dot, got, n-5000)
	}
}

package registry

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/native"
	"github.com/ballast/ballast/internal/scalar"
)

// probe checks one product at each level, in each type. A panic is a failure.
func probe(c candidate) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	if c.library != nil && c.library.HasWideIntegers() {
		return errors.New("the library has 64-bit integers (ILP64); link a build with 32-bit ones (LP64)")
	}
	for _, check := range []func(candidate) error{probeType[float32], probeType[float64], probeType[complex64], probeType[complex128]} {
		if err := check(c); err != nil {
			return err
		}
	}
	return nil
}

// probeType multiplies small integers, so every right answer is exact. The sizes leave tails, and are too small to be
// threaded.
func probeType[T scalar.Number](c candidate) error {
	const m, n, depth = 5, 19, 3
	a, b, want := pattern[T](m*depth), pattern[T](depth*n), make([]T, m*n)
	for i := range want {
		for l := range depth {
			want[i] += scalar.Mul(a[i/n*depth+l], b[l*n+i%n])
		}
	}
	byAxpy, byGemv, byGemm := make([]T, n), make([]T, n), make([]T, m*n)
	if c.library != nil {
		r := native.Of[T](c.library)
		for l := range depth {
			r.Axpy(n, a[l], b[l*n:], 1, byAxpy, 1)
		}
		r.Gemv(blas.Trans, depth, n, 1, b, n, a, 1, 0, byGemv, 1)
		r.Gemm(blas.NoTrans, blas.NoTrans, m, n, depth, 1, a, depth, b, n, 0, byGemm, n)
	} else {
		k := kernel.Of[T](c.family)
		for l := range depth {
			dense.Axpy(k, n, a[l], b[l*n:], 1, byAxpy, 1)
		}
		dense.Gemv(k, blas.Trans, depth, n, 1, b, n, a, 1, 0, byGemv, 1)
		dense.Gemm(k, blas.NoTrans, blas.NoTrans, m, n, depth, 1, a, depth, b, n, 0, byGemm, n)
	}
	for level, got := range [][]T{byAxpy, byGemv, byGemm} {
		if !slices.Equal(got, want[:len(got)]) {
			return fmt.Errorf("wrong %T result at level %d", got[0], level+1)
		}
	}
	return nil
}

func pattern[T scalar.Number](n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = scalar.Make[T](float64(i%7+1), float64(i%5-2))
	}
	return values
}

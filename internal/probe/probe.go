// Package probe tries a backend on one small product, computed at each BLAS level.
package probe

import (
	"fmt"
	"slices"

	"github.com/ballast/ballast/internal/scalar"
)

// The product is M×Depth by Depth×N. These sizes leave tails, and are too small to be threaded.
const M, N, Depth = 5, 19, 3

// Routines are a backend's ways to that product. All matrices are compact, and all outputs start as zeros.
type Routines[T scalar.Number] struct {
	Axpy func(alpha T, x, y []T) // y += alpha·x, for N elements
	Gemv func(b, x, y []T)       // y = Bᵀ·x
	Gemm func(a, b, c []T)       // C = A·B
}

// Check multiplies small integers, so every right answer is exact.
func (r Routines[T]) Check() error {
	a, b, want := pattern[T](M*Depth), pattern[T](Depth*N), make([]T, M*N)
	for i := range want {
		for l := range Depth {
			want[i] += scalar.Mul(a[i/N*Depth+l], b[l*N+i%N])
		}
	}
	byAxpy, byGemv, byGemm := make([]T, N), make([]T, N), make([]T, M*N)
	for l := range Depth {
		r.Axpy(a[l], b[l*N:][:N], byAxpy)
	}
	r.Gemv(b, a[:Depth], byGemv)
	r.Gemm(a, b, byGemm)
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

// All runs checks until one fails. A panic is a failure.
func All(checks ...func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	for _, check := range checks {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

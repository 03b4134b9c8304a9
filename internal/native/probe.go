package native

import (
	"errors"

	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/probe"
	"github.com/ballast/ballast/internal/scalar"
)

// Probe returns an error if l has the wrong kind of integers, or gives a wrong answer on a small product.
//
//go:noinline
func (l *Library) Probe() error {
	if l.HasWideIntegers() {
		return errors.New("the library has 64-bit integers (ILP64); link a build with 32-bit ones (LP64)")
	}
	return probe.All(probeOf(&l.Float32), probeOf(&l.Float64), probeOf(&l.Complex64), probeOf(&l.Complex128))
}

func probeOf[T scalar.Number](r *Routines[T]) func() error {
	const m, n, depth = probe.M, probe.N, probe.Depth
	return probe.Routines[T]{
		Axpy: func(alpha T, x, y []T) { r.Axpy(n, alpha, x, 1, y, 1) },
		Gemv: func(b, x, y []T) { r.Gemv(blas.Trans, depth, n, 1, b, n, x, 1, 0, y, 1) },
		Gemm: func(a, b, c []T) { r.Gemm(blas.NoTrans, blas.NoTrans, m, n, depth, 1, a, depth, b, n, 0, c, n) },
	}.Check
}

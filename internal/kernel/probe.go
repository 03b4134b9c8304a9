package kernel

import (
	"github.com/ballast/ballast/internal/probe"
	"github.com/ballast/ballast/internal/scalar"
)

// Probe returns an error if f gives a wrong answer, or panics, on a small product.
//
//go:noinline
func (f *Family) Probe() error {
	return probe.All(probeOf[float32](f), probeOf[float64](f), probeOf[complex64](f), probeOf[complex128](f))
}

func probeOf[T scalar.Number](f *Family) func() error {
	const m, n, depth = probe.M, probe.N, probe.Depth
	k := Of[T](f)
	return probe.Routines[T]{
		Axpy: k.Axpy,
		Gemv: func(b, x, y []T) { k.AxpyRows(false, 1, &Panel[T]{Data: b, Rows: depth, Cols: n, Stride: n}, x, y) },
		Gemm: func(a, b, c []T) {
			k.Gemm(&Product[T]{N: n, K: depth, ARowStride: depth, AColStride: 1, BRowStride: n, BTileStride: k.TileCols, CStride: n, Alpha: 1}, m, a, b, c)
		},
	}.Check
}

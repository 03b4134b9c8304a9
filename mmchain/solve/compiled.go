package solve

import (
	"context"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/compiled"
	"github.com/ballast/ballast/mmchain"
)

// The exported functions reach their engines through these tables, as package compiled explains.

type routines[T blas.Float] struct {
	normal func(x *mmchain.Operator[T], w []T, lambda T) system[T]
	square func(x *mmchain.Operator[T]) system[T]
	own    func(n int, multiply func(context.Context, blas.Matrix[T], blas.Matrix[T]) error) system[T]
	cg     func(ctx context.Context, x []T, a Symmetric[T], b []T, o Options) (Report, error)
	lsmr   func(ctx context.Context, v []T, x *mmchain.Operator[T], y []T, damping float64, o Options) (Report, error)
	svd    func(ctx context.Context, x *mmchain.Operator[T], k int, o SVDOptions) (Triplets[T], Report, error)
	eigen  func(ctx context.Context, a Symmetric[T], k int, sign float64, o Options) (Pairs[T], Report, error)
}

func newRoutines[T blas.Float]() *routines[T] {
	return &routines[T]{newNormal[T], newSquare[T], newOwn[T], cg[T], lsmr[T], svd[T], eigen[T]}
}

// sparseRoutines is apart, so that a user of dense matrices compiles no sparse type.
type sparseRoutines[T blas.Float] struct {
	csr func(*sparse.CSR[T]) system[T]
}

var (
	tables       = compiled.Tables{newRoutines[float32](), newRoutines[float64]()}
	sparseTables = compiled.Tables{&sparseRoutines[float32]{newCSR[float32]}, &sparseRoutines[float64]{newCSR[float64]}}
)

func routinesFor[T blas.Float]() *routines[T] { return compiled.For[T, routines[T]](&tables) }

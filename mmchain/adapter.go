package mmchain

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/compiled"
	"github.com/ballast/ballast/internal/matvec"
)

// Adapter is a matrix for an iterative solver that calls MulVecTo, which takes no context and returns no error.
// After its first failure it fills every product with NaN, so check [Adapter.Err] when the solver returns.
// It is safe for concurrent use.
type Adapter[T blas.Float] struct {
	op      *Operator[T]
	ctx     context.Context
	normal  bool
	w       []T
	lambda  T
	failure atomic.Pointer[error]
}

// Adapter returns X, with products that run under ctx.
func (op *Operator[T]) Adapter(ctx context.Context) *Adapter[T] { return &Adapter[T]{op: op, ctx: ctx} }

// NormalAdapter returns XᵀWX + λI, with products that run under ctx, in one pass each. W has the diagonal w, which is
// borrowed and may change between products. A nil w means the identity.
func (op *Operator[T]) NormalAdapter(ctx context.Context, w []T, lambda T) *Adapter[T] {
	return &Adapter[T]{op: op, ctx: ctx, normal: true, w: w, lambda: lambda}
}

// Dims returns the dimensions of the adapter's matrix.
func (a *Adapter[T]) Dims() (rows, cols int) {
	if a == nil || a.op == nil {
		panic(errNoOperator)
	}
	if rows, cols = a.op.Dims(); a.normal {
		return cols, cols
	}
	return rows, cols
}

// Err returns the first failure of any product, or nil.
func (a *Adapter[T]) Err() error {
	if a == nil {
		panic(errNoOperator)
	}
	if err := a.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// MulVecTo sets dst to the matrix, or its transpose, times x. An empty dst is resized, and dst may be x.
// Vectors of the wrong length are a failure like any other, which matches [ErrShape].
func (a *Adapter[T]) MulVecTo(dst *mat.VecDense, trans bool, x mat.Vector) {
	compiled.For[T, operatorRoutines[T]](&operatorTables).mulVecTo(a, dst, trans, x)
}

func mulVecTo[T blas.Float](a *Adapter[T], dst *mat.VecDense, trans bool, x mat.Vector) {
	rows, cols := a.Dims()
	if trans {
		rows, cols = cols, rows
	}
	if !a.op.isBuilt() {
		a.record(errNotBuilt)
	}
	if !matvec.Fit(dst, rows, cols, x) && a.Err() == nil {
		a.record(a.op.engine.(*operator[T]).run(a.ctx, nil, fmt.Errorf("mmchain: %w: dst has %d elements and x has %d, but the matrix is %d×%d",
			ErrShape, dst.Len(), x.Len(), rows, cols)))
	}
	if a.Err() == nil {
		matvec.Apply(dst, x, func(y, x []T) { a.record(adapterProduct(a, y, trans, x)) })
	}
	if a.Err() != nil {
		for i := range dst.Len() {
			dst.SetVec(i, math.NaN())
		}
	}
}

func (a *Adapter[T]) record(err error) {
	if err != nil {
		a.failure.CompareAndSwap(nil, new(err))
	}
}

func adapterProduct[T blas.Float](a *Adapter[T], y []T, trans bool, x []T) (err error) {
	switch {
	case !a.normal && trans:
		return a.op.Xtu(a.ctx, y, x)
	case !a.normal:
		return a.op.Xv(a.ctx, y, x)
	case a.w == nil:
		err = a.op.XtXv(a.ctx, y, x)
	default:
		err = a.op.XtwXv(a.ctx, y, x, a.w)
	}
	if err == nil {
		blas.Axpy(a.lambda, x, y)
	}
	return err
}

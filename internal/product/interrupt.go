package product

import (
	"context"
	"sync/atomic"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/tuning"
)

// A step that only reads or writes its matrices once is never long. This file has the products, which can be, in forms
// that stop when the context ends. On Ballast's own kernels they give the bits of the plain routines.

// longWork is the multiply-adds from which a step is worth interrupting: some milliseconds of a dense product.
const longWork = 1 << 26

// interruptibly runs a step with a flag that is set once ctx ends. The pool's helpers may read a flag, but not a context,
// which could belong to a synctest bubble. After an error the step's result is unfinished.
func interruptibly(ctx context.Context, step func(stop *atomic.Bool)) error {
	if ctx.Done() == nil {
		step(nil)
		return nil
	}
	stop := new(atomic.Bool)
	defer context.AfterFunc(ctx, func() { stop.Store(true) })()
	step(stop)
	return ctx.Err()
}

// multiplyDense: c = a·b. If isGram is set, b is aᵀ, and only the upper triangle is computed.
func multiplyDense[T blas.Float](ctx context.Context, a, b *Operand[T], c blas.Matrix[T], isGram bool) error {
	_, depth := a.dims()
	area := float64(float64(c.Rows) * float64(c.Cols))
	switch {
	case float64(area*float64(depth)) < longWork:
		addProduct(a, b, 0, c, isGram)
		return nil
	case registry.Get().Native != nil: // whose calls cannot be stopped, so the depth is cut into runs, by shape alone
		const runWork, leastRun = 1 << 34, 512
		return multiplyInRuns(ctx, a, b, c, isGram, int(min(float64(depth), max(leastRun, runWork/area))))
	}
	return interruptibly(ctx, func(stop *atomic.Bool) {
		k, x, y := registry.Kernels[T]().Until(stop), a.Dense, b.Dense
		if isGram {
			dense.Syrk(k, &dense.RankK{N: c.Rows, Depth: depth, Op: a.op(), Upper: true}, 1, x.Data, x.Stride, 0, c.Data, c.Stride)
		} else {
			dense.Gemm(k, a.op(), b.op(), c.Rows, c.Cols, depth, 1, x.Data, x.Stride, y.Data, y.Stride, 0, c.Data, c.Stride)
		}
	})
}

// multiplyInRuns adds up the products of so many of a's columns at a time.
func multiplyInRuns[T blas.Float](ctx context.Context, a, b *Operand[T], c blas.Matrix[T], isGram bool, run int) error {
	_, depth := a.dims()
	for from, beta := 0, T(0); from < depth && ctx.Err() == nil; from, beta = from+run, 1 {
		to := min(from+run, depth)
		left, right := a.columns(from, to), b.T().columns(from, to).T()
		addProduct(&left, &right, beta, c, isGram)
	}
	return ctx.Err()
}

func addProduct[T blas.Float](a, b *Operand[T], beta T, c blas.Matrix[T], isGram bool) {
	if isGram {
		blas.Syrk(blas.Upper, a.op(), 1, a.Dense, beta, c)
	} else {
		blas.Gemm(a.op(), b.op(), 1, a.Dense, b.Dense, beta, c)
	}
}

// multiplyMixed: c = a·b, where just one of them is sparse. The sparse routines go through the dense one in panels, and
// this gives them a whole number of panels at a time.
func multiplyMixed[T blas.Float](ctx context.Context, a, b *Operand[T], c blas.Matrix[T]) error {
	held, width := a.CSR, c.Cols
	if a.CSR == nil {
		held, width = b.CSR, c.Rows
	}
	run := tuning.BorrowedPanel * max(1, longWork/tuning.BorrowedPanel/(held.NNZ()+1)*pool.Threads())
	for from := 0; from < width && ctx.Err() == nil; from += min(run, width-from) {
		to := from + min(run, width-from)
		if a.CSR != nil {
			sparse.Gemm(a.op(), b.op(), 1, held, b.columns(from, to).Dense, 0, c.Slice(0, c.Rows, from, to))
		} else {
			sparse.DenseGemm(a.op(), b.op(), 1, a.T().columns(from, to).Dense, held, 0, c.Slice(from, to, 0, c.Cols))
		}
	}
	return ctx.Err()
}

// supervised builds an option of package sparse, whose settings it cannot name.
func supervised[Option ~func(Settings), Settings interface {
	Supervise(stop *atomic.Bool, admit func(entries int64) error)
}](stop *atomic.Bool, admit func(entries int64) error) Option {
	return func(s Settings) { s.Supervise(stop, admit) }
}

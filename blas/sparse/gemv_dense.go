package sparse

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/stack"
	"github.com/ballast/ballast/internal/tuning"
)

// DenseGemv sets y = alpha·op(A)·x + beta·y, for a dense A and a sparse x. It reads only the elements that x selects.
func DenseGemv[T blas.Float](t blas.Transpose, alpha T, a blas.Matrix[T], x Vector[T], beta T, y []T) {
	routinesFor[T]().denseGemv(t, alpha, lendDense(a), lendVector(x), beta, stack.HideSlice(y))
}

func denseGemv[T blas.Float](t blas.Transpose, alpha T, a blas.Matrix[T], x Vector[T], beta T, y []T) {
	checkDense(a)
	d := selectedColumns[T]{a: a, transposed: transposes(t), alpha: alpha, x: x, y: y}
	shape := blockOf(a, d.transposed)
	require(len(y) == shape.rows, badShape)
	x.check(shape.cols)
	requireApart(vectorRegion(y), vectorRegion(x.Values), denseRegion(a))
	scal(beta, y)
	if alpha == 0 || len(x.Indices) == 0 || len(y) == 0 {
		return
	}
	each := tuning.NanosPerEntry
	if d.transposed {
		each = tuning.NanosPerEntry / 8 // by vectors
	}
	nanos := float64(float64(len(y)) * float64(len(x.Indices)) * each)
	pool.Run(&d, (len(y)-1)/tuning.DenseRun+1, pool.Plan(nanos))
}

// selectedColumns is y += alpha·op(A)·x. Its pieces are runs of y.
type selectedColumns[T blas.Float] struct {
	a          blas.Matrix[T]
	transposed bool
	alpha      T
	x          Vector[T]
	y          []T
}

func (d *selectedColumns[T]) Do(piece int) {
	from := piece * tuning.DenseRun
	y := d.y[from:][:min(tuning.DenseRun, len(d.y)-from)]
	if d.transposed {
		k := registry.Kernels[T]()
		for e, i := range d.x.Indices {
			dense.Axpy(k, len(y), T(d.alpha*d.x.Values[e]), d.a.Row(int(i))[from:], 1, y, 1)
		}
		return
	}
	for i := range y {
		y[i] = T(float64(y[i]) + float64(float64(d.alpha)*d.x.dot(d.a.Row(from+i))))
	}
}

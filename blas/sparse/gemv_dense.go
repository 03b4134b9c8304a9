package sparse

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
)

// denseRun is how many elements of y make a piece. They stay in the first-level cache.
const denseRun = 512

// DenseGemv sets y = alpha·op(A)·x + beta·y, for a dense A and a sparse x. It reads only the elements that x selects.
func DenseGemv[T blas.Float](t blas.Transpose, alpha T, a blas.Matrix[T], x Vector[T], beta T, y []T) {
	checkDense(a)
	d := selectedColumns[T]{a: a, transposed: transposes(t), alpha: alpha, x: x, y: y}
	shape := viewOf(a, d.transposed)
	require(len(y) == shape.rows, badShape)
	x.check(shape.cols)
	requireApart(vectorRegion(y), vectorRegion(x.Values), denseRegion(a))
	scal(beta, y)
	if alpha == 0 || len(x.Indices) == 0 || len(y) == 0 {
		return
	}
	nanos := float64(len(y)) * float64(len(x.Indices)) * nanosPerEntry
	if d.transposed {
		nanos /= 8 // by vectors
	}
	pool.Run(&d, (len(y)-1)/denseRun+1, pool.Plan(nanos))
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
	from := piece * denseRun
	y := d.y[from:][:min(denseRun, len(d.y)-from)]
	if d.transposed {
		k := registry.Kernels[T]()
		for e, i := range d.x.Indices {
			dense.Axpy(k, len(y), d.alpha*d.x.Values[e], d.a.Row(int(i))[from:], 1, y, 1)
		}
		return
	}
	for i := range y {
		y[i] = T(float64(y[i]) + float64(d.alpha)*d.x.dot(d.a.Row(from+i)))
	}
}

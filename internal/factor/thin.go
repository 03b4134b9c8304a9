package factor

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/tuning"
)

// MultiplyThin: X = Q·[Y; 0], for a Tree that is not wide, and a Y of Cols rows and so many columns.
func (t *Tree[T]) MultiplyThin(k *kernel.Set[T], cols int, y, x Block[T]) {
	leaves := leavesOf(t.Rows, t.Cols)
	if leaves == 1 || cols == 0 {
		root := t.Root()
		root.MultiplyThin(k, cols, y, x)
		return
	}
	job, above := thinProducts[T]{k: k, tree: *t, leaves: leaves, cols: cols, tops: Borrow[T](leaves*t.Cols, cols), x: x}, t.stacked(leaves)
	above.MultiplyThin(k, cols, y, job.tops)
	pool.Run(&job, leaves, teamFor(k, t.Rows, t.Cols, 2*cols+tuning.StreamedColumns))
	job.tops.Release()
}

type thinProducts[T scalar.Number] struct {
	k            *kernel.Set[T]
	tree         Tree[T]
	leaves, cols int
	tops, x      Block[T]
}

func (p *thinProducts[T]) Do(i int) {
	leaf, first := p.tree.leaf(i, p.leaves)
	leaf.MultiplyThin(p.k, p.cols, p.tops.From(i*p.tree.Cols, 0), p.x.From(first, 0))
}

// MultiplyThin: X = Q·[Y; 0], for a Y with a row for each reflector, and so many columns.
func (q *StoredQ[T]) MultiplyThin(k *kernel.Set[T], cols int, y, x Block[T]) {
	n := len(q.Tau)
	if !q.ByRows || cols < n || n > tuning.MostThinReflectors {
		Copy(k, blas.NoTrans, n, cols, y, x)
		Zero(q.Order-n, cols, x.From(n, 0))
		q.Apply(k, true, false, cols, x)
		return
	}
	// With all the reflectors as one block, Vᴴ·[Y; 0] needs only the top of V.
	r, w := reflectors[T]{k: k, adjoint: Borrow[T](n, q.Order), g: Borrow[T](n, n)}, Borrow[T](n, cols)
	q.load(&r, 0, n)
	Multiply(k, blas.NoTrans, blas.NoTrans, n, cols, n, 1, r.adjoint, y, 0, w)
	SolveTriangle(k, r.formOfG(false), n, cols, r.g, w)
	Multiply(k, blas.ConjTrans, blas.NoTrans, q.Order, cols, n, -1, r.adjoint, w, 0, x)
	for i := range n {
		dense.Axpy(k, cols, 1, y.Row(i, cols), 1, x.Row(i, cols), 1)
	}
	r.Release()
	w.Release()
}

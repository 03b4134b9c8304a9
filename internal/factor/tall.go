package factor

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// factorByLeaves factorises a panel that is too tall for the cache, in two passes that threads can share.
//
// The first pass factorises each leaf, a run of rows, by itself. The leaves' Rs are stacked and factorised in turn, which
// gives the panel's R, and its Q as a product. The second pass turns that into ordinary reflectors. It uses the fact that
// they are the L in Q₁ − S = L·U, where Q₁ is the first columns of Q, and S is a diagonal of signs (Ballard and others, 2014).
func (p *panel[T]) factorByLeaves() {
	k, n := p.k, p.count
	job := tallPanel[T]{k: k, rows: p.rows, n: n, leaves: span.CeilDiv(p.rows, tuning.PanelLeafRows(n)), v: p.v}
	height, team := job.leaves*n, teamFor(k, p.rows, n, n+tuning.StreamedColumns)
	job.squares, job.g = BorrowZeros[T](height, n), Borrow[T](height, n)
	pool.Run(&job, job.leaves, team)

	var root panel[T]
	root.start(k, height, job.squares, p.tau)
	root.factor(true)
	CopyTriangle(k, true, n, n, root.r, p.r)
	top := Borrow[T](n, n)
	Identity(n, n, top)
	root.expand(height, top, job.squares)
	root.Release()

	first := job.leaf(0)
	first.expand(n, job.squares, top)
	p.splitTop(top)
	SolveTriangle(k, Upper|onRight, height, n, top, job.squares)
	job.expanding = true
	pool.Run(&job, job.leaves, team)
	p.takeTop(top)
	top.Release()
	job.squares.Release()
	job.g.Release()
}

// splitTop overwrites the top square of Q₁ with the factors of Q₁ − S, and leaves S in tau. Each sign makes its pivot's
// real part at least 1 in size, so no rows need be swapped.
func (p *panel[T]) splitTop(top Block[T]) {
	n := p.count
	for j := range n {
		re, _ := scalar.Parts(top.At(j, j))
		p.tau[j] = scalar.Make[T](-math.Copysign(1, re), 0)
		u := top.Row(j, n)[j:]
		u[0] -= p.tau[j]
		for i := j + 1; i < n; i++ {
			row := top.Row(i, n)[j:]
			row[0] = scalar.Div(row[0], u[0])
			p.k.Axpy(-row[0], u[1:], row[1:])
		}
	}
}

// takeTop completes the panel from those factors. V's top square is L, R becomes S·R, and G = (−U·S)⁻ᴴ·L.
func (p *panel[T]) takeTop(top Block[T]) {
	k, n := p.k, p.count
	Copy(k, blas.NoTrans, n, n, top, p.v)
	makeUnitLower(n, p.v)
	for j, sign := range p.tau {
		dense.Scal(k, n-j, sign, p.r.From(j, j).Data, 1)
		dense.Scal(k, j+1, -sign, top.From(0, j).Data, top.Stride)
		p.tau[j] = top.At(j, j)
	}
	Copy(k, blas.NoTrans, n, n, p.v, p.g)
	SolveTriangle(k, Upper|Adjoint, n, n, top, p.g)
	p.exposed = n
}

// expand sets dst to the first rows of Q·[X; 0], for a square X. dst may be V's own memory.
func (r *reflectors[T]) expand(rows int, x, dst Block[T]) {
	k, n := r.k, r.count
	height := min(rows, max(n, tuning.ExpandedRows))
	y, part := Borrow[T](n, n), Borrow[T](height, n)
	Multiply(k, blas.ConjTrans, blas.NoTrans, n, n, n, 1, r.v, x, 0, y)
	SolveTriangle(k, r.formOfG(false), n, n, r.g, y)
	for i := 0; i < rows; i += height {
		some := min(height, rows-i)
		Multiply(k, blas.NoTrans, blas.NoTrans, some, n, n, -1, r.v.From(i, 0), y, 0, part)
		for j := 0; i == 0 && j < n; j++ {
			k.Add(x.Row(j, n), part.Row(j, n))
		}
		Copy(k, blas.NoTrans, some, n, part, dst.From(i, 0))
	}
	y.Release()
	part.Release()
}

// tallPanel is one of the two passes. Each leaf has one of squares, and a square in g.
type tallPanel[T scalar.Number] struct {
	k               *kernel.Set[T]
	rows, n, leaves int
	v, squares, g   Block[T]
	expanding       bool
}

func (t *tallPanel[T]) leaf(i int) reflectors[T] {
	rows := span.Split(t.rows, 1, i, t.leaves)
	return reflectors[T]{k: t.k, rows: rows.Len(), count: t.n, v: t.v.From(rows.From, 0), g: t.g.From(i*t.n, 0)}
}

func (t *tallPanel[T]) Do(i int) {
	leaf, square := t.leaf(i), t.squares.From(i*t.n, 0)
	if t.expanding {
		leaf.expand(leaf.rows, square, leaf.v)
		return
	}
	var p panel[T]
	tau := scratch.Get[T](t.n)
	p.start(t.k, leaf.rows, leaf.v, tau)
	p.factor(true)
	CopyTriangle(t.k, true, t.n, t.n, p.r, square)
	CopyTriangle(t.k, false, t.n, t.n, p.g, leaf.g)
	p.Release()
	scratch.Put(tau)
}

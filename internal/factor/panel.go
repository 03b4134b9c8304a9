package factor

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// panel is the QR factorisation of a matrix with few columns and at least as many rows, by halving the columns.
//
// The reflectors are applied from where they stand. For that they are exposed: the part of R above them moves to r, and
// their ones and zeros are written in its place.
type panel[T scalar.Number] struct {
	reflectors[T]
	r       Block[T]
	tau     []T
	exposed int // the columns so far
}

// start gives p the matrix in v. Either finish or Release must follow.
func (p *panel[T]) start(k *kernel.Set[T], rows int, v Block[T], tau []T) {
	// The slab kernel writes whole rows of G.
	n := len(tau)
	stride := StrideFor[T](1, span.RoundUp(n, kernel.LineLength[T]()))
	both := BlockOf(scratch.Get[T](2*n*stride), stride)
	p.k, p.rows, p.count, p.v, p.g, p.r, p.tau, p.exposed = k, rows, n, v, both, both.From(n, 0), tau, 0
}

// finish leaves R on and above v's diagonal, and the reflectors below it.
func (p *panel[T]) finish() {
	CopyTriangle(p.k, true, p.exposed, p.exposed, p.r, p.v)
	p.Release()
}

// Release ends the panel without restoring R.
func (p *panel[T]) Release() { p.g.Release() }

// factor factorises the panel. If its reflectors are to be applied, they are all exposed, and G is complete.
func (p *panel[T]) factor(toApply bool) {
	if p.rows > tuning.TallRows {
		p.factorByLeaves()
		return
	}
	slab := scratch.Get[T]((p.rows + 2) * kernel.LineLength[T]())
	p.factorColumns(span.Of(0, p.count), toApply, slab)
	scratch.Put(slab)
}

func (p *panel[T]) factorColumns(cols span.Span, toApply bool, slab []T) {
	if cols.Len() <= kernel.LineLength[T]() {
		corner, g, tau := p.v.From(cols.From, cols.From), p.g.From(cols.From, cols.From), p.tau[cols.From:cols.To]
		if factorLine(p.k, p.rows-cols.From, corner, tau, g, slab); toApply {
			setDiagonalOfG(tau, g)
			p.expose(cols)
		}
		return
	}
	middle := cols.From + firstHalf[T](cols.Len())
	left, right := span.Of(cols.From, middle), span.Of(middle, cols.To)
	var some reflectors[T]
	p.factorColumns(left, true, slab)
	p.choose(&some, left)
	some.applyLeft(true, right.Len(), p.v.From(left.From, middle))
	if p.factorColumns(right, toApply, slab); toApply {
		p.choose(&some, right)
		some.project(left.Len(), p.v.From(middle, left.From), p.g.From(middle, left.From))
	}
}

// choose sets some to the reflectors in cols.
func (p *panel[T]) choose(some *reflectors[T], cols span.Span) {
	j := cols.From
	some.k, some.rows, some.count, some.v, some.g = p.k, p.rows-j, cols.Len(), p.v.From(j, j), p.g.From(j, j)
}

// expose exposes the next columns.
func (p *panel[T]) expose(cols span.Span) {
	top := p.v.From(0, cols.From)
	Copy(p.k, blas.NoTrans, cols.To, cols.Len(), top, p.r.From(0, cols.From))
	Zero(cols.From, cols.Len(), top)
	makeUnitLower(cols.Len(), p.v.From(cols.From, cols.From))
	p.exposed = cols.To
}

// makeUnitLower writes ones on the diagonal of an n×n matrix, and zeros above it.
func makeUnitLower[T scalar.Number](n int, a Block[T]) {
	for i := range n {
		row := a.Row(i, n)[i:]
		clear(row)
		row[0] = 1
	}
}

// factorLine factorises m×len(tau) elements of A, which are at most a line wide, and sets G below its diagonal. space has
// m+2 lines.
func factorLine[T scalar.Number](k *kernel.Set[T], m int, a Block[T], tau []T, g Block[T], space []T) {
	n, work := len(tau), space[:2*kernel.LineLength[T]()]
	slab := fillSlab(k, m, n, a, space[len(work):])
	if !reflectSlab(k, m, n, slab, tau, g, work) {
		Copy(k, blas.NoTrans, m, n, a, slab)
		reflectCarefully(k, m, slab, tau, g)
	}
	Copy(k, blas.NoTrans, m, n, slab, a)
}

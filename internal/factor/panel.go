package factor

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/dense"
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

// start gives p the matrix in v. Either finish or release must follow.
func (p *panel[T]) start(k *kernel.Set[T], rows int, v Block[T], tau []T) {
	// The slab kernel writes whole rows of G.
	n := len(tau)
	stride := StrideFor[T](1, roundUp(n, kernel.SlabWidth[T]()))
	both := BlockOf(scratch.Get[T](2*n*stride), stride)
	p.k, p.rows, p.count, p.v, p.g, p.r, p.tau, p.exposed = k, rows, n, v, both, both.From(n, 0), tau, 0
}

// finish leaves R on and above v's diagonal, and the reflectors below it.
func (p *panel[T]) finish() {
	CopyTriangle(p.k, true, p.exposed, p.exposed, p.r, p.v)
	p.release()
}

func (p *panel[T]) release() { p.g.release() }

// factor factorises the panel. If its reflectors are to be applied, they are all exposed, and G is complete.
func (p *panel[T]) factor(toApply bool) {
	if p.rows > tuning.TallRows {
		p.factorByLeaves()
		return
	}
	slab := scratch.Get[T]((p.rows + 1) * kernel.SlabWidth[T]())
	p.factorColumns(span.Of(0, p.count), toApply, slab)
	scratch.Put(slab)
}

func (p *panel[T]) factorColumns(cols span.Span, toApply bool, slab []T) {
	if cols.Len() <= kernel.SlabWidth[T]() {
		corner, g, tau := p.v.From(cols.From, cols.From), p.g.From(cols.From, cols.From), p.tau[cols.From:cols.To]
		if factorSlab(p.k, p.rows-cols.From, corner, tau, g, slab); toApply {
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

// factorSlab factorises m×len(tau) elements of A, which fit a slab, and sets G below its diagonal. space has m+1 rows.
func factorSlab[T scalar.Number](k *kernel.Set[T], m int, a Block[T], tau []T, g Block[T], space []T) {
	n, width := len(tau), kernel.SlabWidth[T]()
	slab, dots := fillSlab(k, m, n, a, space[width:]), space[:width]
	if !reflectQuickly(k, m, slab, tau, g, dots) {
		Copy(k, blas.NoTrans, m, n, a, slab)
		reflectCarefully(k, m, slab, tau, g)
	}
	Copy(k, blas.NoTrans, m, n, slab, a)
}

// reflectQuickly takes dot products of the columns before it scales them, which lets one pass serve each reflector. It gives
// up at a column that is so large or small that a product may have overflowed, or lost accuracy to underflow.
func reflectQuickly[T scalar.Number](k *kernel.Set[T], m int, slab Block[T], tau []T, g Block[T], dots []T) bool {
	least, most := 0x1p-960, 0x1p1000
	if scalar.IsSingle[T]() {
		least, most = 0x1p-80, 0x1p120
	}
	k.FirstDots(m, slab.Data, dots)
	for j := range tau {
		re, im := scalar.Parts(slab.At(j, j))
		below, _ := scalar.Parts(dots[j])
		square := float64(re*re) + float64(im*im) + below
		if j == m-1 { // there is nothing below
			copy(g.Row(j, j), slab.Row(j, j))
			tau[j] = newReflector(k, 1, slab.From(j, j).Data, 1)
			return least <= square && square <= most
		}
		if !(least <= below && square <= most) {
			return false
		}
		beta := -math.Copysign(math.Sqrt(square), re)
		tau[j] = scalar.Make[T]((beta-re)/beta, -im/beta)
		k.Reflect(m, j, slab.Data, scalar.Div(1, scalar.Make[T](re-beta, im)), tau[j], dots, g.From(j, 0).Data)
		slab.Set(j, j, scalar.Make[T](beta, 0))
	}
	return true
}

// reflectCarefully is the textbook's algorithm, which takes numbers of any size.
func reflectCarefully[T scalar.Number](k *kernel.Set[T], m int, slab Block[T], tau []T, g Block[T]) {
	n := len(tau)
	for j := range n {
		v, products := slab.From(j, j), g.From(j, 0)
		tau[j] = newReflector(k, m-j, v.Data, v.Stride)
		beta := v.Data[0]
		v.Data[0] = 1
		multiply(k, blas.ConjTrans, blas.NoTrans, 1, n, m-j, 1, v, slab.From(j, 0), 0, products)
		dense.Scal(k, n-j-1, scalar.Conj(tau[j]), products.Data[j+1:], 1)
		multiply(k, blas.NoTrans, blas.NoTrans, m-j, n-j-1, 1, -1, v, products.From(0, j+1), 1, slab.From(j, j+1))
		v.Data[0] = beta
	}
}

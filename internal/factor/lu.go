package factor

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// LU overwrites an m×n A with the factors of P·A = L·U. L has a unit diagonal, which is not stored. Step j swaps rows j
// and pivots[j], which has min(m, n) elements. A zero pivot stays on the diagonal.
func LU[T scalar.Number](k *kernel.Set[T], m, n int, a Block[T], pivots []int) {
	steps := len(pivots)
	width := tuning.LUPanel(steps)
	if steps <= width {
		eliminate(k, m, n, a, pivots)
		return
	}
	step := luStep[T]{k: k, m: m, n: n, a: a, pivots: pivots}
	step.next = span.Of(0, width/2)
	step.factorNext()
	for !step.next.IsEmpty() {
		step.advance(width, steps, n)
		team := teamFor(k, m-step.panel.From, n-step.panel.From, width)
		if step.cut(width, team); step.isNextAhead {
			step.update(step.next)
		}
		step.swaps = min(1+team.Helpers/2, span.CeilDiv(step.panel.From, tuning.ChunkColumns(width)))
		pool.Run(&step, 1+step.chunks+step.swaps, team)
	}
}

// luStep applies one panel's swaps and elimination to the other columns. Its pieces are the next panel, chunks of the
// columns after that, and chunks of those before the panel, which need only the swaps.
type luStep[T scalar.Number] struct {
	lookAhead
	k           *kernel.Set[T]
	m, n, swaps int
	a           Block[T]
	pivots      []int
}

func (s *luStep[T]) Do(piece int) {
	switch {
	case piece == 0:
		if !s.isNextAhead {
			s.update(s.next)
		}
		s.factorNext()
	case piece <= s.chunks:
		s.update(chunkOf[T](s.rest, piece-1, s.chunks))
	default:
		cols := chunkOf[T](span.Of(0, s.panel.From), piece-1-s.chunks, s.swaps)
		swapRows(s.k, s.panel, false, s.pivots, cols.Len(), s.a.From(0, cols.From))
	}
}

// update is applyElimination for a chunk, after its swaps.
func (s *luStep[T]) update(cols span.Span) {
	done, u := s.panel, s.a.From(s.panel.From, cols.From)
	swapRows(s.k, done, false, s.pivots, cols.Len(), s.a.From(0, cols.From))
	SolveTriangle(s.k, Lower|Unit, done.Len(), cols.Len(), s.a.From(done.From, done.From), u)
	multiplyChunk(s.k, s.m-done.To, cols.Len(), done.Len(), -1, s.a.From(done.To, done.From), u, 1, s.a.From(done.To, cols.From))
}

func (s *luStep[T]) factorNext() {
	first, pivots := s.next.From, s.pivots[s.next.From:s.next.To]
	eliminate(s.k, s.m-first, len(pivots), s.a.From(first, first), pivots)
	for i := range pivots {
		pivots[i] += first
	}
}

// applyElimination brings cols up to date with the factorised columns done: U₁₂ = L₁₁⁻¹·A₁₂, and A₂₂ −= L₂₁·U₁₂.
func applyElimination[T scalar.Number](k *kernel.Set[T], m int, a Block[T], done, cols span.Span) {
	u := a.From(done.From, cols.From)
	SolveTriangle(k, Lower|Unit, done.Len(), cols.Len(), a.From(done.From, done.From), u)
	Multiply(k, blas.NoTrans, blas.NoTrans, m-done.To, cols.Len(), done.Len(), -1, a.From(done.To, done.From), u, 1, a.From(done.To, cols.From))
}

// eliminate is LU by recursion alone.
func eliminate[T scalar.Number](k *kernel.Set[T], m, n int, a Block[T], pivots []int) {
	switch {
	case len(pivots) == 0:
	case IsLUSlab[T](m, n) && n == kernel.SlabLength[T](n):
		k.Eliminate(m, n, a.Data, a.Stride, pivots)
	case IsLUSlab[T](m, n):
		slab := borrowSlab[T](m, n, 0)
		Copy(k, blas.NoTrans, m, n, a, slab)
		k.Eliminate(m, n, slab.Data, slab.Stride, pivots)
		Copy(k, blas.NoTrans, m, n, slab, a)
		slab.Release()
	default:
		e := elimination[T]{k: k, m: m, n: n, a: a, pivots: pivots, slab: scratch.Get[T](m * kernel.LineLength[T]())}
		e.factor(span.Of(0, n))
		scratch.Put(e.slab)
	}
}

type elimination[T scalar.Number] struct {
	k      *kernel.Set[T]
	m, n   int
	a      Block[T]
	pivots []int
	slab   []T
}

// factor factorises some columns that are up to date, and swaps whole rows as it goes.
func (e *elimination[T]) factor(cols span.Span) {
	steps := span.Of(cols.From, min(cols.To, e.m))
	if cols.Len() > kernel.LineLength[T]() {
		middle := min(cols.From+firstHalf[T](steps.Len()), steps.To)
		left, right := span.Of(cols.From, middle), span.Of(middle, cols.To)
		e.factor(left)
		if applyElimination(e.k, e.m, e.a, left, right); middle < e.m {
			e.factor(right)
		}
		return
	}
	rows, corner, pivots := e.m-cols.From, e.a.From(cols.From, cols.From), e.pivots[steps.From:steps.To]
	slab := fillSlab(e.k, rows, cols.Len(), corner, e.slab)
	e.k.Eliminate(rows, cols.Len(), slab.Data, slab.Stride, pivots)
	for i := range pivots {
		pivots[i] += cols.From
	}
	if cols.Len() < e.n {
		swapRows(e.k, steps, false, e.pivots, e.n, e.a)
	}
	Copy(e.k, blas.NoTrans, rows, cols.Len(), slab, corner)
}

// SolveLU: B = op(A)⁻¹·B, from the factors of an n×n A.
func SolveLU[T scalar.Number](k *kernel.Set[T], op blas.Transpose, n, cols int, lu Block[T], pivots []int, b Block[T]) {
	if op == blas.NoTrans {
		swapRows(k, span.Of(0, n), false, pivots, cols, b)
		SolveTriangle(k, Lower|Unit, n, cols, lu, b)
		SolveTriangle(k, Upper, n, cols, lu, b)
		return
	}
	SolveTriangle(k, Upper|FormOf(op), n, cols, lu, b)
	SolveTriangle(k, Lower|Unit|FormOf(op), n, cols, lu, b)
	swapRows(k, span.Of(0, n), true, pivots, cols, b)
}

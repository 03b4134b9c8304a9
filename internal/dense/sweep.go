package dense

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

type sweepOp int

const (
	multiply           sweepOp = iota // y += alpha·A·x
	multiplyTransposed                // y += alpha·Aᵀ·x
	mirror                            // y += alpha·A·x, for the Hermitian A of which half is stored
	update                            // A += alpha·x·yᵀ
	updateTwice                       // A += alpha·x·yᴴ + conj(alpha)·y·xᴴ
)

const (
	rowGroup    = 4 // rows that the kernels take together
	mirrorGroup = 6 // the same, for the mirror in assembly
	panelWidth  = tuning.PanelElements / rowGroup
)

// sweep is one pass over the stored elements of a matrix, with contiguous vectors.
type sweep[T scalar.Number] struct {
	op    sweepOp
	conj  bool // every ᵀ is ᴴ, and T is complex
	unit  bool // a triangle's diagonal is ones
	k     *kernel.Set[T]
	shape Shape
	a     []T
	alpha T
	x, y  []T
}

// part passes over the stored elements in the given rows and columns. A triangle is cut between rows only.
func (s *sweep[T]) part(rows, cols span.Span) {
	if !s.shape.isTriangle {
		s.region(rows, cols)
		for i := rows.From; s.op == mirror && i < rows.To; i += tuning.StridedChunk { // the band leaves out its diagonal
			s.k.AddDiagonal(min(tuning.StridedChunk, rows.To-i), s.alpha, s.a[s.shape.row(i)+i:], s.shape.stride+1, s.x[i:], s.y[i:])
		}
		return
	}
	for i := rows.From; i < rows.To; i += tuning.DiagonalOrder {
		block := span.Of(i, min(i+tuning.DiagonalOrder, rows.To))
		s.region(block, s.shape.beside(block))
		s.diagonal(block)
	}
}

// diagonal passes over a triangle's diagonal block.
func (s *sweep[T]) diagonal(rows span.Span) {
	t := s.shape.triangle().Block(rows.From, rows.Len())
	a, x, y := s.a[s.shape.row(rows.From)+rows.From:], s.x[rows.From:], s.y[rows.From:]
	switch s.op {
	case mirror:
		s.k.MirrorTriangle(t, s.alpha, a, x, y)
	case update, updateTwice:
		s.k.UpdateTriangle(t, s.op == updateTwice, s.alpha, a, x, y)
	case multiply, multiplyTransposed:
		product := copyOf(s.k, t.N, x, 1)
		s.k.ApplyTriangle(t, TriangleOp(false, s.op == multiplyTransposed, s.unit), a, product)
		s.k.Add(product, y)
		scratch.Put(product)
	}
}

// region passes over the stored elements in the given rows and columns. In a triangle, those must not cross the diagonal.
func (s *sweep[T]) region(rows, cols span.Span) {
	below, above := s.shape.below, s.shape.above
	rows = rows.Within(span.Of(cols.From-above, cols.To+below))
	switch {
	case rows.Len() <= 0 || cols.Len() <= 0 || s.shape.diagonals() <= 0:
	case rows.To-1-below <= cols.From && cols.To-1 <= rows.From+above:
		s.rectangle(rows, cols)
	default:
		s.band(rows, cols)
	}
}

// rectangle cuts a fully stored region into kernel calls.
func (s *sweep[T]) rectangle(rows, cols span.Span) {
	height := tuning.PanelElements / min(max(cols.Len(), 32), panelWidth) &^ (rowGroup - 1)
	if s.op == mirror {
		height = max(height-height%(2*mirrorGroup), mirrorGroup)
	}
	for i := rows.From; i < rows.To; i += height {
		for j := cols.From; j < cols.To; j += panelWidth {
			s.panel(i, j, min(height, rows.To-i), min(panelWidth, cols.To-j))
		}
	}
}

func (s *sweep[T]) panel(i, j, m, n int) {
	a := kernel.Panel[T]{
		Data: s.a[s.shape.row(i)+j:], Rows: m, Cols: n, Stride: s.shape.stride + i*s.shape.growth, Growth: s.shape.growth,
	}
	switch s.op {
	case multiply:
		s.k.DotRows(s.alpha, &a, s.x[j:], s.y[i:])
	case multiplyTransposed:
		s.k.AxpyRows(s.conj, s.alpha, &a, s.x[i:], s.y[j:])
	case mirror:
		s.k.MirrorRows(s.alpha, &a, s.x[j:], s.y[i:], s.x[i:], s.y[j:])
	case update:
		s.k.UpdateRows(s.conj, s.alpha, &a, s.x[i:], s.y[j:])
	case updateTwice:
		s.k.UpdateRowsTwice(s.alpha, &a, s.x[j:], s.y[i:], s.x[i:], s.y[j:])
	}
}

// band cuts a region of a band into kernel calls. It has only products, since BLAS has no rank update of a band.
func (s *sweep[T]) band(rows, cols span.Span) {
	height := tuning.PanelElements / 64
	if s.shape.diagonals() > 64 {
		height = tuning.PanelElements / min(s.shape.diagonals(), panelWidth)
	}
	for i := rows.From; i < rows.To; i += height {
		m := min(height, rows.To-i)
		stored := cols.Within(span.Of(i-s.shape.below, i+m+s.shape.above))
		for j := stored.From; j < stored.To; j += panelWidth {
			s.bandPanel(i, j, m, min(panelWidth, stored.To-j))
		}
	}
}

func (s *sweep[T]) bandPanel(i, j, m, n int) {
	a := kernel.Band[T]{
		Data: s.a[s.shape.row(i)+j:], Rows: m, Cols: n, From: i - s.shape.below - j, To: i + s.shape.above + 1 - j, Stride: s.shape.stride,
	}
	switch s.op {
	case multiply:
		s.k.DotBand(s.alpha, &a, s.x[j:], s.y[i:])
	case multiplyTransposed:
		s.k.AxpyBand(s.conj, s.alpha, &a, s.x[i:], s.y[j:])
	default:
		s.k.MirrorBand(s.alpha, &a, s.x[j:], s.y[i:], s.x[i:], s.y[j:])
	}
}

package dense

import (
	"math/bits"

	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// grid is a sweep cut into rowParts×colParts pieces, for threads. Pieces that would add to the same elements of y each
// add to a copy of their own, a partial y. The copies are summed in order afterwards.
type grid[T scalar.Number] struct {
	sweep[T]
	rowParts, colParts int
	partials           []T // for every part but the first, which adds to y itself
}

// run passes over the whole matrix.
func (s *sweep[T]) run() {
	shape := &s.shape
	bytes := shape.elements() * float64(scalar.Size[T]())
	if bytes < 2*tuning.SweepPieceBytes {
		s.part(span.Of(0, shape.Rows), span.Of(0, shape.Cols))
		return
	}
	g := grid[T]{sweep: *s, rowParts: 1, colParts: 1}
	pieces := int(min(bytes/tuning.SweepPieceBytes, tuning.MaxSweepPieces))
	// parts returns the greatest power of two within both bounds, since those share out evenly among threads.
	parts := func(most, room int) int { return 1 << (bits.Len(uint(max(1, min(most, room)))) - 1) }
	summed := min(shape.Rows, shape.diagonals()) / tuning.LeastPartTerms
	cuts := shape.Cols / tuning.LeastPartCols
	if shape.isTriangle {
		cuts = 1
	}
	switch s.op {
	case multiplyTransposed:
		g.rowParts = parts(summed, min(pieces, tuning.MaxPartials))
		g.colParts = parts(cuts, min(pieces, tuning.MaxPartials)/g.rowParts)
	case mirror:
		g.rowParts = parts(summed, pieces)
	default:
		g.rowParts = parts(shape.Rows/rowGroup, pieces)
		g.colParts = parts(min(cuts, shape.diagonals()/tuning.LeastPartCols), pieces/g.rowParts)
	}
	var partials []T
	if _, count := g.partial(0, 0); count > 1 {
		partials = scratch.Get[T]((count - 1) * len(s.y))
	}
	g.partials = partials
	pool.Run(&g, g.rowParts*g.colParts, Plan(s.k, float64(bytes*tuning.NanosPerByte)))
	for rest := partials; len(rest) > 0; rest = rest[len(s.y):] {
		Axpy(s.k, len(s.y), 1, rest, 1, s.y, 1)
	}
	scratch.Put(partials)
}

// partial returns which y a piece adds to, and how many there are.
func (g *grid[T]) partial(rowPart, colPart int) (index, count int) {
	switch g.op {
	case multiply:
		return colPart, g.colParts
	case multiplyTransposed, mirror:
		return rowPart, g.rowParts
	default:
		return 0, 1
	}
}

func (g *grid[T]) Do(piece int) {
	rowPart, colPart := piece/g.colParts, piece%g.colParts
	rows, cols := g.shape.rowPart(rowPart, g.rowParts), span.Split(g.shape.Cols, 16, colPart, g.colParts)
	s := g.sweep
	if index, _ := g.partial(rowPart, colPart); index > 0 {
		s.y = g.partials[(index-1)*len(g.y):][:len(g.y)]
		switch g.op {
		case multiply:
			clear(s.y[rows.From:rows.To])
		default:
			clear(s.y[cols.From:cols.To])
		}
	}
	s.part(rows, cols)
}

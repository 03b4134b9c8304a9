package dense

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/strided"
	"github.com/ballast/ballast/internal/tuning"
)

// together is a product whose threads pack each operand once for all, in stages. A stage is a block of C and some steps of the depth.
// One job packs what it needs, and a second multiplies. C's pieces can then be as small as an even share needs.
type together[T scalar.Number] struct {
	product[T]
	rows, cols, terms span.Span // of the stage
	stepDepth         int
	// Each holds one step after another, or is nil if the operand is used in place.
	packedA, packedB []T
	// The job that packs has so many pieces for each step of A and of B. The one that multiplies has neither.
	partsOfA, partsOfB int
}

// packsBetterTogether reports whether the pieces that cut has chosen would waste much time: on packing what others do, or in waiting
// for the largest of a triangle's.
func (p *product[T]) packsBetterTogether() bool {
	if p.streamsB {
		return false
	}
	repeated := 0.0
	if p.packsA(p.n/p.colParts, p.step()) {
		repeated += float64(float64(p.colParts-1) * float64(p.m))
	}
	if p.packsB(p.m/p.rowParts, p.step()) { // one thread too packs B again for each block of rows
		repeated += float64(float64(p.rowParts-min(p.rowParts, span.CeilDiv(p.m, tuning.BlockRows))) * float64(p.n))
	}
	return p.half != whole || repeated*float64(scalar.Size[T]())*tuning.NanosPerBytePacked > tuning.MostRepacking*ProductNanos[T](p.m, p.n, 1)
}

func (p *product[T]) runTogether(team pool.Team) {
	k, workers := p.k, team.Helpers+1
	t := together[T]{product: *p, stepDepth: p.step()}
	packsA, packsB, stride := p.packsA(p.n, t.stepDepth), p.packsB(p.m, t.stepDepth), paddedStride[T](t.stepDepth)
	room := 2 * workers * tuning.TeamBytes / scalar.Size[T]() / stride // rows of A or columns of B, for one step
	if packsA && packsB {
		room /= 2
	}
	height, width, steps := p.m, p.n, span.CeilDiv(p.depth, t.stepDepth)
	if packsA {
		height = evenly(p.m, room, k.TileRows)
		steps = max(1, min(steps, room/height))
	}
	if packsB {
		width = evenly(p.n, room, k.TileCols)
		steps = max(1, min(steps, room/span.RoundUp(width, k.TileCols)))
	}
	var packedA, packedB []T
	if packsA {
		packedA = scratch.Get[T](steps * height * stride)
	}
	if packsB {
		packedB = scratch.Get[T](steps * t.stepDepth * span.RoundUp(width, k.TileCols))
	}
	t.packedA, t.packedB = packedA, packedB
	for j := 0; j < p.n; j += width {
		t.cols = span.Of(j, min(j+width, p.n))
		rows := p.rowsBeside(span.Of(0, p.m), t.cols)
		for l := 0; l < p.depth && !k.Stopped(); l += steps * t.stepDepth {
			t.terms = span.Of(l, min(l+steps*t.stepDepth, p.depth))
			for i := rows.From; i < rows.To; i += height {
				t.rows = span.Of(i, min(i+height, rows.To))
				t.runStage(team, i == rows.From)
			}
		}
	}
	scratch.Put(packedA)
	scratch.Put(packedB)
}

func (t *together[T]) runStage(team pool.Team, isNewB bool) {
	const leastPacked = 16 // rows or columns in a piece, which are whole cache lines of the operand
	workers, steps := team.Helpers+1, span.CeilDiv(t.terms.Len(), t.stepDepth)
	parts := span.CeilDiv(2*workers, steps)
	if t.packedA != nil {
		t.partsOfA = min(parts, span.CeilDiv(t.rows.Len(), leastPacked))
	}
	if t.packedB != nil && isNewB {
		t.partsOfB = min(parts, span.CeilDiv(t.cols.Len(), max(leastPacked, t.k.TileCols)))
	}
	pool.Run(t, steps*(t.partsOfA+t.partsOfB), team)

	pieces := 2 * tuning.PiecesEach * workers
	if t.half != whole {
		pieces *= 2
	}
	t.partsOfA, t.partsOfB, t.colParts = 0, 0, span.CeilDiv(t.cols.Len(), blockWidth(t.k, t.stepDepth))
	t.rowParts = min(max(span.CeilDiv(pieces, t.colParts), span.CeilDiv(t.rows.Len(), tuning.BlockRows)), span.CeilDiv(t.rows.Len(), t.k.TileRows))
	t.colParts = max(t.colParts, min(pieces/2/t.rowParts, t.cols.Len()/t.k.TileCols))
	pool.Run(t, t.rowParts*t.colParts, team)
}

// Do goes down each column of pieces, so that a thread keeps to one block of B.
func (t *together[T]) Do(piece int) {
	parts := t.partsOfA + t.partsOfB
	if parts == 0 {
		t.multiply(t.rows.Part(t.k.TileRows, piece%t.rowParts, t.rowParts), t.cols.Part(t.k.TileCols, piece/t.rowParts, t.colParts))
		return
	}
	step, part := piece/parts, piece%parts
	terms := t.termsOf(step)
	if part < t.partsOfA {
		rows := t.rows.Part(8, part, t.partsOfA)
		t.packRows(rows, terms, t.stepOfA(step, rows.From))
		return
	}
	cols := t.cols.Part(t.k.TileCols, part-t.partsOfA, t.partsOfB)
	packTiles(t.k, terms.Len(), cols.Len(), t.b.From(terms.From, cols.From), t.stepOfB(step, cols.From))
}

func (t *together[T]) termsOf(step int) span.Span {
	from := t.terms.From + step*t.stepDepth
	return span.Of(from, min(from+t.stepDepth, t.terms.To))
}

// stepOfA returns a step of the packed A, from row i on.
func (t *together[T]) stepOfA(step, i int) strided.View[T] {
	stride := paddedStride[T](t.stepDepth)
	return strided.Plain(t.packedA[(step*t.rows.Len()+i-t.rows.From)*stride:], stride)
}

// stepOfB returns a step of the packed B, from the tile with column j on.
func (t *together[T]) stepOfB(step, j int) []T {
	return t.packedB[step*t.stepDepth*span.RoundUp(t.cols.Len(), t.k.TileCols)+(j-t.cols.From)*t.termsOf(step).Len():]
}

func (t *together[T]) multiply(rows, cols span.Span) {
	if rows = t.rowsBeside(rows, cols); rows.IsEmpty() {
		return
	}
	block := kernel.Product[T]{N: cols.Len(), Alpha: t.alpha, CStride: t.ldc, ConjA: t.a.Conj, ConjB: t.b.Conj}
	for step := 0; !t.termsOf(step).IsEmpty() && !t.k.Stopped(); step++ {
		terms := t.termsOf(step)
		if block.K, block.Beta = terms.Len(), 1; terms.From == 0 {
			block.Beta = t.beta
		}
		a, b := t.a.From(rows.From, terms.From), t.b.From(terms.From, cols.From)
		if t.packedA != nil {
			a = t.stepOfA(step, rows.From)
		}
		block.ARowStride, block.AColStride = a.Steps()
		if block.BRowStride, block.BTileStride = b.Stride, t.k.TileCols; t.packedB != nil {
			b.Data, block.BRowStride, block.BTileStride = t.stepOfB(step, cols.From), t.k.TileCols, block.K*t.k.TileCols
		}
		t.block(&block, rows, cols, a.Data, b.Data)
	}
}

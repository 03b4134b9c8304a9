package spectral

import (
	"math"
	"math/bits"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// pass is one step of a reduction. It applies the last step's reflectors and multiplies by the new one together, so the matrix
// is read once. Threads take pieces of its rows. Each piece but the first adds to a copy of YCols, and those are summed in order.
type pass[T scalar.Number] struct {
	kernel.Reduction[T]
	k          *kernel.Set[T]
	rows, cols span.Span
	pieces     int
	partials   []T

	// In a bidiagonal reduction, YCols needs the result of each row, so it takes a second reading, from cache.
	bidiagonal bidiagonalStep[T]
}

// vectors hands out zeros for the vectors of a reduction.
type vectors[T scalar.Number] struct {
	all, left []T
	length    int
}

func borrowVectors[T scalar.Number](count, n int) vectors[T] {
	length := factor.StrideFor[T](1, n+2) // which keeps them in different sets of the cache
	all := scratch.Get[T](count * length)
	factor.Zero(count, length, factor.BlockOf(all, length))
	return vectors[T]{all, all, length}
}

func (v *vectors[T]) next() []T {
	x := v.left[:v.length]
	v.left = v.left[v.length:]
	return x
}

// run passes over the rows and columns from the given ones to m and n, and over those that share their pairs and lines. It first
// clears Y and YCols there.
func (p *pass[T]) run(row, col, m, n int) {
	p.rows, p.cols = span.Of(row&^1, (m+1)&^1), span.Of(col&-kernel.LineLength[T](), kernel.SlabLength[T](n))
	clear(p.Y[p.rows.From:p.rows.To])
	clear(p.YCols[p.cols.From:p.cols.To])
	bytes := float64(float64(p.rows.Len()) * float64(p.cols.Len()*scalar.Size[T]()))
	if p.IsTriangular {
		bytes = float64(bytes / 2)
	}
	if p.pieces = 1; bytes < tuning.ReductionPieceBytes/2 {
		p.Do(0)
		return
	}
	p.pieces = max(2, 1<<(bits.Len(uint(min(bytes/tuning.ReductionPieceBytes, tuning.MostReductionPieces)+1))-1))
	p.partials = scratch.Get[T]((p.pieces - 1) * p.cols.To)
	var team pool.Team
	if nanos := float64(bytes * tuning.NanosPerByteReduced); nanos >= tuning.LeastSharedReduction {
		team = pool.Plan(nanos)
	}
	pool.Run(p, p.pieces, team)
	for piece := 1; piece < p.pieces; piece++ {
		_, cols := p.partOf(piece)
		dense.Axpy(p.k, cols.Len(), 1, p.partials[(piece-1)*p.cols.To+cols.From:], 1, p.YCols[cols.From:], 1)
	}
	scratch.Put(p.partials)
}

// partOf returns a piece's rows, and the columns that they reach. All pieces have about as many elements.
func (p *pass[T]) partOf(piece int) (rows, cols span.Span) {
	edge := func(piece int) int {
		share := float64(p.pieces-piece) / float64(p.pieces) // of the elements, from this edge on
		if p.IsTriangular {
			share = math.Sqrt(share)
		}
		return p.rows.To - int(share*float64(p.rows.Len()))&^1
	}
	if rows, cols = p.rows, p.cols; p.pieces > 1 {
		rows = span.Of(edge(piece), edge(piece+1))
	}
	if p.IsTriangular {
		cols.From = max(cols.From, rows.From&-kernel.LineLength[T]())
	}
	return rows, cols
}

func (p *pass[T]) Do(piece int) {
	rows, cols := p.partOf(piece)
	own := &p.Reduction
	if piece > 0 {
		copied := p.Reduction
		copied.YCols = p.partials[(piece-1)*p.cols.To:][:p.cols.To]
		if clear(copied.YCols[cols.From:]); p.IsTriangular { // Y and YCols are then one vector
			copied.Y = copied.YCols
		}
		own = &copied
	}
	if p.Mirrors {
		p.reduce(own, rows, cols)
		return
	}
	height := max(tuning.ReductionBandBytes/scalar.Size[T]()/cols.Len()&^3, 4)
	for i := rows.From; i < rows.To; i += height {
		band := span.Of(i, min(i+height, rows.To))
		p.reduce(own, band, cols)
		p.bidiagonal.finishRows(p.k, own, band, cols)
	}
}

// reduce cuts a region into kernel calls. It goes down strips of columns, whose parts of the vectors stay in cache.
func (p *pass[T]) reduce(r *kernel.Reduction[T], rows, cols span.Span) {
	width := cols.Len()
	if most := tuning.ReductionStripBytes / scalar.Size[T](); width > most {
		strips := (width + most - 1) / most
		width = kernel.SlabLength[T]((width + strips - 1) / strips)
	}
	height := rows.Len()
	if height*width > tuning.PanelElements {
		height = tuning.PanelElements / width &^ 1
	}
	for j := cols.From; j < cols.To; j += width {
		strip, end := span.Of(j, min(j+width, cols.To)), rows.To
		if r.IsTriangular {
			end = min(end, strip.To)
		}
		for i := rows.From; i < end; i += height {
			p.k.Reduce(r, span.Of(i, min(i+height, end)), strip)
		}
	}
}

// conjugateInto returns conj(x) from the given index on, in dst. For real types that is x itself.
func conjugateInto[T scalar.Number](k *kernel.Set[T], dst, x []T, from int) []T {
	if !scalar.IsComplex[T]() {
		return x
	}
	copy(dst[from:], x[from:])
	dense.Conjugate(k, dst[from:])
	return dst
}

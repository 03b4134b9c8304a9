package mmchain

import (
	"cmp"
	"context"
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/tuning"
)

// Gram sets dst = XᵀWX, in one pass. W has the diagonal w, whose elements may have any sign, and a nil w means the identity.
// dst has a row and a column for each column of X, and comes out exactly symmetric.
//
// The operator's plan grows to hold dst and its accumulators, for which blocks may go to disk, until the next Replan.
func (op *Operator[T]) Gram(ctx context.Context, dst blas.Matrix[T], w []T) error {
	if !op.isBuilt() {
		return errNotBuilt
	}
	return op.engine.Gram(ctx, dst, w)
}

func (op *operator[T]) Gram(ctx context.Context, dst blas.Matrix[T], w []T) error {
	mistake := cmp.Or(checkMatrix("dst", dst), checkResult(dst, op.cols, op.cols))
	if w != nil {
		mistake = cmp.Or(mistake, op.checkPerRow("w", w))
	}
	return op.run(ctx, &request[T]{name: "Gram", rewrite: gramOfX, dst: dst, perRow: column(w)}, mistake)
}

// gramSum adds one partition's rows to the upper triangle of an n×n sum.
//
// A sparse row adds the product of each pair of its entries. Dense rows are collected until there are enough for a
// rank-k update to run at full speed, and so are sparse ones with many entries.
type gramSum[T blas.Float] struct {
	k    *kernel.Set[T]
	n    int
	sum  []float64
	term []T // one update, if T is float32
	// columnSums has Xᵀw and then Σw, or is empty.
	columnSums []float64

	held     blas.Matrix[T] // the collected rows
	weights  []T            // of those, or nil
	mostHeld int

	// For the current sparse block.
	entries  []kernel.Entry // one row
	w        []T
	collects bool
}

// sumGram is a wave's work on the blocks of one partition.
func (p *pass[T]) sumGram(blocks blockReader[T], from, to, slot int) {
	if p.op.cols == 0 {
		return
	}
	g, firstRows := p.newGramSum(slot), p.op.layout.blocks
	borrowed := scratch.Get[float64](2 * g.n)
	defer scratch.Put(borrowed)
	g.entries = memory.As[kernel.Entry](memory.BytesOf(borrowed))[:g.n]
	var at visit
	for at.Block = from; at.Block < to && p.mayGoOn(); at.Block += p.blocksAtOnce {
		at.rows = rowRange{firstRows[at.Block], firstRows[min(at.Block+p.blocksAtOnce, to)]}
		if at.Block/p.blocksAtOnce%(p.skipped+1) != 0 {
			p.report(blocks, at.height())
			continue
		}
		if g.held.Rows > 0 && g.held.Rows+at.height() > g.mostHeld { // a long update should not keep blocks from moving
			blocks.pause()
			g.flush()
		}
		var w []T
		if p.perRow.Data != nil {
			w = p.perRow.Data[at.rows.from:at.rows.to]
		}
		p.note(blocks.addToGram(g, at, w))
		if len(g.columnSums) > 0 {
			g.columnSums[g.n] += total(w, at.height())
		}
		p.report(blocks, at.height())
	}
	blocks.pause()
	g.flush()
}

// newGramSum lays out a slot as footprint.GramSlot describes it.
func (p *pass[T]) newGramSum(slot int) *gramSum[T] {
	g, t := &gramSum[T]{k: p.k, n: p.op.cols}, &p.totals
	g.sum, g.columnSums = t.slot(slot)
	termLen, rowsLen := p.shape.GramSlot()
	rest := t.tail(slot, termLen+rowsLen)
	g.term = memory.As[T](rest[:8*termLen])
	clear(g.term)
	if rowsLen > 0 {
		g.mostHeld = min(p.op.rows, int(footprint.GramRows(int64(scalar.Size[T]()))))
		rows := memory.As[T](rest[8*termLen:])
		if g.held = (blas.Matrix[T]{Cols: g.n, Stride: g.n, Data: rows[:g.mostHeld*g.n]}); p.perRow.Data != nil {
			g.weights = rows[g.mostHeld*g.n:][:g.mostHeld]
		}
	}
	return g
}

// update adds dense rows, which may have fewer columns than the sum.
func (g *gramSum[T]) update(x blas.Matrix[T], w []T) {
	if len(g.columnSums) > 0 {
		defer g.addColumns(x, w)
	}
	if same, ok := any(&g.sum).(*[]T); ok {
		dense.Gram(g.k, x.Rows, x.Cols, x.Data, x.Stride, w, 1, *same, g.n)
		return
	}
	dense.Gram(g.k, x.Rows, x.Cols, x.Data, x.Stride, w, 0, g.term, g.n)
	for i := range x.Cols {
		dense.AddWide(g.k, g.term[i*g.n+i:i*g.n+x.Cols], g.sum[i*g.n+i:])
	}
}

// addColumns adds dense rows to the column sums, while they are in cache.
func (g *gramSum[T]) addColumns(x blas.Matrix[T], w []T) {
	if w == nil {
		w = scratch.Get[T](x.Rows)
		defer scratch.Put(w)
		for i := range w {
			w[i] = 1
		}
	}
	accumulateDense(g.k, x, column(w[:x.Rows]), g.columnSums, 1)
}

// total returns the sum of so many weights, which are all 1 if w is nil.
func total[T blas.Float](w []T, count int) (sum float64) {
	if w == nil {
		return float64(count)
	}
	for _, weight := range w {
		sum += float64(weight)
	}
	return sum
}

func (g *gramSum[T]) flush() {
	if g.held.Rows > 0 {
		g.update(g.held, g.weights)
		g.held.Rows = 0
	}
}

// addFull adds a full packed block. One that lacks the last columns is not padded, since a zero would meet Inf or NaN.
func (g *gramSum[T]) addFull(x blas.Matrix[T], w []T) {
	if x.Cols < g.n || g.held.Rows+x.Rows > g.mostHeld {
		g.update(x, w)
		return
	}
	copy(g.held.Data[g.held.Rows*g.n:], x.Data[:x.Rows*g.n])
	if w != nil {
		copy(g.weights[g.held.Rows:], w)
	}
	g.held.Rows += x.Rows
}

// beginSparse decides how to add the rows of a sparse block, whose values are none if all are 1. An absent entry must
// contribute nothing, so zeros can stand in only where no weight times a value is Inf or NaN.
func (g *gramSum[T]) beginSparse(rows, entries int, values, w []T) {
	fullness := float64(entries) / float64(rows) / float64(g.n)
	g.w, g.collects = w, g.mostHeld > 0 && float64(fullness*fullness)*tuning.PairsPerWork >= 1 &&
		math.Abs(float64(T(largest(values)*largest(w)))) <= math.MaxFloat64
}

// largest returns the greatest magnitude, and at least 1, or NaN if there is one.
func largest[T blas.Float](x []T) T {
	most := T(1)
	for _, value := range x {
		if size := T(math.Abs(float64(value))); size > most {
			most = size
		} else if size != size {
			return size
		}
	}
	return most
}

func (g *gramSum[T]) addSparseRow(number int, row []kernel.Entry) {
	weight := T(1)
	if g.w != nil {
		weight = g.w[number]
	}
	if !g.collects {
		kernel.AddOuter(row, float64(weight), g.sum, g.n)
		for e := 0; len(g.columnSums) > 0 && e < len(row); e++ {
			g.columnSums[row[e].Column] += float64(float64(weight) * row[e].Value)
		}
		return
	}
	if g.held.Rows == g.mostHeld {
		g.flush()
	}
	if g.w != nil {
		g.weights[g.held.Rows] = weight
	}
	full := g.held.Data[g.held.Rows*g.n:][:g.n]
	g.held.Rows++
	clear(full)
	for _, e := range row {
		full[e.Column] = T(e.Value)
	}
}

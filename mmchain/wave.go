package mmchain

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scratch"
)

// wave is the job that the pool runs: some consecutive partitions, each summed into its own slot of the totals.
// If there are more partitions than slots, a pass takes several waves, and adds the slots to slot 0 after each.
type wave[T blas.Float] struct {
	*pass[T]
	firstPartition, firstSlot int
}

// Do passes over one partition, a block at a time.
func (w *wave[T]) Do(piece int) {
	from, to := w.partition(w.firstPartition + piece)
	blocks := w.op.source.reader(nil)
	defer blocks.close()
	if packed, ok := blocks.(*packedReader[T]); ok && w.schedule.IsPaired {
		w.chainInPairs(packed, from, to, w.totals.whole(w.firstSlot+piece))
		return
	}
	product, sums := w.totals.slot(w.firstSlot + piece)
	clear(product)
	clear(sums)
	if w.rewrite == gramOfX {
		w.sumGram(blocks, from, to, w.firstSlot+piece)
		return
	}
	if w.rewrite == momentsOfX {
		w.sumMoments(blocks, from, to, sums)
		return
	}
	if packed, ok := blocks.(*packedReader[T]); ok && w.blocksAtOnce > 1 {
		held := memory.As[T](w.totals.tail(w.firstSlot+piece, w.shape.HeldLength()))
		blocks = &tallReader[T]{packedReader: packed, cols: w.op.cols, held: held}
	}
	var buffer []T
	if w.ownsZ() {
		buffer = scratch.Get[T](w.op.layout.maxBlockRows * w.blocksAtOnce * w.panels.cols)
	}
	var blockSums []float64
	if len(sums) > 0 {
		blockSums = scratch.Get[float64](len(sums))
	}
	firstRows := w.op.layout.blocks
	at := visit{partition: rowRange{firstRows[from], firstRows[to]}}
	for at.Block = from; at.Block < to && w.mayGoOn(); at.Block += w.blocksAtOnce {
		clear(blockSums)
		at.rows = rowRange{firstRows[at.Block], firstRows[min(at.Block+w.blocksAtOnce, to)]}
		w.note(w.block(blocks, at, buffer, product, blockSums[:len(sums):len(sums)]))
		for i, term := range blockSums {
			sums[i] += term
		}
		w.report(blocks, at.height())
	}
	scratch.Put(buffer)
	scratch.Put(blockSums)
}

// block multiplies one block, rewrites its rows of the product, and accumulates.
func (p *pass[T]) block(blocks blockReader[T], at visit, buffer []T, product, sums []float64) error {
	if p.chains {
		if done, err := blocks.chain(p.k, at, p.v.Data, p.kernelRewrite(), product); done || err != nil {
			return err
		}
	}
	// Each product prefetches its share of the next block.
	at.Of = p.panels.count
	if p.multiplies && len(product) > 0 {
		at.Of *= 2
	}
	if p.f == nil && p.panels.count > 1 && p.ownsZ() {
		return p.panelByPanel(blocks, at, buffer, product)
	}
	z := p.zOf(at.rows, buffer, p.panels.cols)
	for i := 0; p.multiplies && i < p.panels.count; i, at.Nth = i+1, at.Nth+1 {
		if err := blocks.multiply(p.k, at, p.panelOfV(i), panelIn(&p.panels, z, i)); err != nil {
			return err
		}
	}
	err := p.rewriteRows(blocks, at.rows, z, sums)
	for i := 0; err == nil && len(product) > 0 && i < p.panels.count; i, at.Nth = i+1, at.Nth+1 {
		err = p.accumulate(blocks, at, panelIn(&p.panels, z, i), storedPanel(&p.panels, product, p.stride, i))
	}
	return err
}

// panelByPanel is block for a pass with no f, which never needs whole rows of z. So one panel's z stays in cache.
func (p *pass[T]) panelByPanel(blocks blockReader[T], at visit, buffer []T, product []float64) (err error) {
	for i := 0; err == nil && len(product) > 0 && i < p.panels.count; i++ {
		v := p.panelOfV(i)
		z := p.zOf(at.rows, buffer, v.Cols)
		at.Nth = 2 * i
		if err = blocks.multiply(p.k, at, v, z); err == nil {
			err = p.rewriteRows(blocks, at.rows, z, nil)
		}
		if at.Nth++; err == nil {
			err = p.accumulate(blocks, at, z, storedPanel(&p.panels, product, p.stride, i))
		}
	}
	return err
}

// zOf returns z for some rows: part of the caller's matrix, or else a compact one in buffer.
func (p *pass[T]) zOf(rows rowRange, buffer []T, cols int) blas.Matrix[T] {
	if !p.ownsZ() {
		return rowsOf(p.perRow, rows)
	}
	height := rows.to - rows.from
	return blas.Matrix[T]{Rows: height, Cols: cols, Data: buffer[: height*cols : height*cols], Stride: cols}
}

func (p *pass[T]) rewriteRows(blocks blockReader[T], rows rowRange, z blas.Matrix[T], sums []float64) error {
	switch {
	case p.rewrite == weighRows:
		dense.ScaleRows(p.k, z.Cols, p.perRow.Data[rows.from:rows.to], z.Data)
	case p.rewrite == subtractRows:
		p.k.Axpy(-1, p.perRow.Data[rows.from:rows.to], z.Data)
	case p.f != nil:
		blocks.pause()
		return p.f(rows.from, z, sums)
	case p.rewrite == keepRows || !p.ownsZ():
	case p.rewrite == storeRows:
		copyRows(p.k, rowsOf(p.perRow, rows), z)
	default:
		copyRows(p.k, z, rowsOf(p.perRow, rows))
	}
	return nil
}

func (p *pass[T]) accumulate(blocks blockReader[T], at visit, z blas.Matrix[T], sum blas.Matrix[float64]) error {
	if p.rewrite != squareX {
		return blocks.accumulate(p.k, at, z, sum)
	}
	wide, borrowed := widen(p.k, z)
	defer scratch.Put(borrowed)
	return blocks.accumulateSquares(p.k, at, wide, sum)
}

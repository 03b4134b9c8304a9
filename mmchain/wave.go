package mmchain

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/operand"
	"github.com/ballast/ballast/internal/scratch"
)

// wave is the job that the pool runs: some consecutive partitions, each summed into its own slot of the totals.
// If there are more partitions than slots, a pass takes several waves, and adds the slots to slot 0 after each.
type wave[T blas.Float] struct {
	*pass[T]
	firstPartition, firstSlot int
}

// Do passes over one partition.
func (w *wave[T]) Do(piece int) {
	product, sums := w.totals.slot(w.firstSlot + piece)
	clear(product)
	clear(sums)
	z, blockSums := scratch.Get[T](w.op.layout.maxBlockRows*w.v.Cols), []float64(nil)
	if len(sums) > 0 {
		blockSums = scratch.Get[float64](len(sums))
	}
	partition := w.partitions[w.firstPartition+piece:]
	blocks := w.op.source.reader()
	defer blocks.close()
	firstRows := w.op.layout.blocks
	at := visit{partition: rowRange{firstRows[partition[0]], firstRows[partition[1]]}, products: 1}
	if w.multiplies && len(product) > 0 {
		at.products = 2
	}
	for block := partition[0]; block < partition[1] && w.failure.Load() == nil; block++ {
		clear(blockSums)
		at.block, at.rows = block, rowRange{firstRows[block], firstRows[block+1]}
		if err := w.block(blocks, at, z, product, blockSums[:len(sums):len(sums)]); err != nil {
			w.fail(err)
		}
		for i, term := range blockSums {
			sums[i] += term
		}
		if w.meter.report != nil {
			blocks.pause()
			w.meter.advance(at.rows.to - at.rows.from)
		}
	}
	scratch.Put(z)
	scratch.Put(blockSums)
}

func (p *pass[T]) fail(err error) { p.failure.CompareAndSwap(nil, new(err)) }

// block multiplies one block, rewrites its rows of the product, and accumulates.
func (p *pass[T]) block(blocks blockReader[T], at visit, buffer []T, product, sums []float64) error {
	if p.ctx != nil && p.ctx.Err() != nil {
		return p.ctx.Err()
	}
	if p.chains {
		if done, err := blocks.chain(p.k, at, p.v.Data, p.kernelRewrite(), product); done || err != nil {
			return err
		}
	}
	if p.rewrite == storeRows || p.rewrite == loadRows {
		buffer = p.perRow[at.rows.from:]
	}
	height := at.rows.to - at.rows.from
	z := blas.Matrix[T]{Rows: height, Cols: p.v.Cols, Data: buffer[: height*p.v.Cols : height*p.v.Cols], Stride: p.v.Cols}
	if p.multiplies {
		if err := blocks.multiply(p.k, at, p.v, z); err != nil {
			return err
		}
	}
	if err := p.rewriteRows(blocks, at.rows, z, sums); err != nil || len(product) == 0 {
		return err
	}
	if p.rewrite == squareX {
		wide, borrowed := widen(p.k, z.Data)
		defer scratch.Put(borrowed)
		return blocks.accumulateSquares(p.k, at, blas.Matrix[float64]{Rows: z.Rows, Cols: z.Cols, Data: wide, Stride: z.Stride}, product)
	}
	return blocks.accumulate(p.k, at, z, product)
}

func (p *pass[T]) rewriteRows(blocks blockReader[T], rows rowRange, z blas.Matrix[T], sums []float64) error {
	switch {
	case p.rewrite == weighRows:
		dense.ScaleRows(p.k, z.Cols, p.perRow[rows.from:rows.to], z.Data)
	case p.rewrite == subtractRows:
		p.k.Axpy(-1, p.perRow[rows.from:rows.to], z.Data)
	case p.rewrite == squareX && p.stride > 0:
		operand.CopyRows(z, p.v, rows.from)
	case p.f != nil:
		blocks.pause()
		return p.f(rows.from, z, sums)
	}
	return nil
}

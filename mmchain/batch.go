package mmchain

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// This file is the pass for a sparse X that is too wide to have an accumulator for each thread. All threads work on one partition, a
// batch of blocks at a time, and share its accumulator through [rowblock.Bins].
//
// Every element adds the same terms in the same order as in wave.go, so neither the threads nor the batch change any bit.

// batch is some blocks of a partition.
type batch[T blas.Float] struct {
	*pass[T]
	owners  rowblock.Owners
	product []float64 // the partition's accumulator
	first   int       // block
	blocks  span.Span // those that the job in hand works on
}

// The jobs on a batch. The pieces of sorting are blocks, and those of adding are owners.
type (
	clearing[T blas.Float] batch[T]
	sorting[T blas.Float]  struct{ batch[T] }
	adding[T blas.Float]   struct{ batch[T] }
)

// held is what a batch keeps of one block.
type held struct {
	visit
	bins rowblock.Bins[float64]
	sums []float64
	z    []float64
}

// inBatches passes over one partition, into the given slot.
func (p *pass[T]) inBatches(partition, slot int) {
	product, sums := p.totals.slot(slot)
	b := batch[T]{pass: p, owners: rowblock.NewOwners(p.crew.Helpers+1, 8*max(1, min(p.stride, p.panels.width))), product: product}
	pool.RunWith((*clearing[T])(&b), (len(product)+tuning.PanelElements-1)/tuning.PanelElements, p.crew)
	clear(sums)
	from, to := p.partition(partition)
	for b.first = from; b.first < to && p.failure.Load() == nil; b.first += int(p.schedule.Batch) {
		b.blocks = span.Of(b.first, min(b.first+int(p.schedule.Batch), to))
		if pool.RunWith(&sorting[T]{b}, b.blocks.Len(), p.crew); p.failure.Load() == nil {
			b.add(sums)
		}
	}
}

func (c *clearing[T]) Do(piece int) {
	rest := c.product[piece*tuning.PanelElements:]
	clear(rest[:min(len(rest), tuning.PanelElements)])
}

func (b *batch[T]) held(block int) held {
	size, firstRows := int(b.schedule.BatchBytes), b.op.layout.blocks
	space := b.runMemory[(block-b.first)*size:][:size]
	h := held{visit: visit{Visit: rowblock.Once(block), rows: rowRange{firstRows[block], firstRows[block+1]}}}
	if b.stride > 0 {
		h.bins, space = rowblock.BinsIn[float64](b.owners, space), space[footprint.BinBytes:]
	}
	rest, n := memory.As[float64](space), len(b.sums)
	h.sums, h.z = rest[:n:n], rest[n:]
	return h
}

// wideZ returns a block's z in float64. That is the held one, unless the caller's matrix will do.
func (b *batch[T]) wideZ(h *held) blas.Matrix[float64] {
	if perRow, isWide := any(&b.perRow).(*blas.Matrix[float64]); isWide && !b.ownsZ() {
		return rowsOf(*perRow, h.rows)
	}
	return blas.Matrix[float64]{Rows: h.height(), Cols: b.panels.cols, Stride: b.panels.cols, Data: h.z[:h.height()*b.panels.cols]}
}

func (s *sorting[T]) Do(piece int) {
	if s.mayGoOn() {
		blocks, h := s.op.source.reader(nil), s.held(s.first+piece)
		defer blocks.close()
		s.note(s.sort(blocks, &h))
		s.report(blocks, h.height())
	}
}

// sort finds a block's z, and fills its bins.
func (b *batch[T]) sort(blocks blockReader[T], h *held) error {
	buffer := memory.As[T](memory.BytesOf(h.z))
	if scalar.IsSingle[T]() && b.ownsZ() {
		buffer = scratch.Get[T](h.height() * b.panels.cols)
		defer scratch.Put(buffer)
	}
	z, at := b.zOf(h.rows, buffer, b.panels.cols), h.visit
	for at.Of = b.panels.count; b.multiplies && at.Nth < at.Of; at.Nth++ {
		if err := blocks.multiply(b.k, at, b.panelOfV(at.Nth), panelIn(&b.panels, z, at.Nth)); err != nil {
			return err
		}
	}
	clear(h.sums)
	if err := b.rewriteRows(blocks, h.rows, z, h.sums); err != nil || b.stride == 0 {
		return err
	}
	if wide, borrowed := widen(b.k, z); borrowed != nil {
		copy(h.z, wide.Data)
		scratch.Put(borrowed)
	}
	if err := blocks.sort(h.visit, &h.bins); err != nil {
		return err
	}
	if b.rewrite == squareX && !h.bins.IsSkipped() {
		h.bins.Square()
	}
	return nil
}

// add adds the batch to the accumulator and to sums. The owners share each stretch of sorted blocks, and the caller alone takes the others.
func (b *batch[T]) add(sums []float64) {
	for block := b.blocks.From; block < b.blocks.To; block++ {
		for i, term := range b.held(block).sums {
			sums[i] += term
		}
	}
	job := adding[T]{*b}
	for from := b.blocks.From; b.stride > 0 && from < b.blocks.To; from = job.blocks.To + 1 {
		job.blocks = rowblock.SortedFrom(from, b.blocks.To, func(block int) bool { return b.held(block).bins.IsSkipped() })
		if !job.blocks.IsEmpty() {
			pool.RunWith(&job, b.owners.Count(), b.crew)
		}
		if job.blocks.To < b.blocks.To {
			b.addAlone(b.held(job.blocks.To))
		}
	}
}

func (b *batch[T]) addAlone(h held) {
	blocks, buffer := b.op.source.reader(nil), scratch.Get[T](h.height()*b.panels.cols)
	defer blocks.close()
	defer scratch.Put(buffer)
	z := b.zOf(h.rows, buffer, b.panels.cols)
	if b.ownsZ() {
		round(z, b.wideZ(&h)) // which is exact
	}
	for i := 0; i < b.panels.count && b.mayGoOn(); i++ {
		b.note(b.accumulate(blocks, h.visit, panelIn(&b.panels, z, i), storedPanel(&b.panels, b.product, b.stride, i)))
	}
}

func (a *adding[T]) Do(owner int) {
	for block := a.blocks.From; block < a.blocks.To; block++ {
		h := a.held(block)
		for i, z := 0, a.wideZ(&h); i < a.panels.count; i++ {
			f := factors(storedPanel(&a.panels, a.product, a.stride, i), panelIn(&a.panels, z, i))
			if !h.bins.Scatter(registry.Kernels[float64](), owner, z.Rows, a.op.cols, f) {
				a.note(changedRows(h.rows))
				return
			}
		}
	}
}

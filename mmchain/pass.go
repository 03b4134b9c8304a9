package mmchain

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/packed"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/tuning"
)

// pass is a request in progress. It lives on the heap, with all that it points to, so that helpers can share it.
type pass[T blas.Float] struct {
	request[T]
	op         *operator[T]
	ctx        context.Context // nil if it can never be cancelled
	k          *kernel.Set[T]
	partitions []int
	multiplies bool
	chainer    chainer[T] // the source, if one kernel can do both products of this request
	totals     totals
	meter      meter
	failure    atomic.Pointer[error]
}

// run makes a pass over X. mistake is the result of checking the shapes; if it is not nil, run only returns it.
// It comes this far because the other ranks, if there are any, must be told that the call has failed.
func (op *operator[T]) run(ctx context.Context, r *request[T], mistake error) (err error) {
	if team := op.settings.team; team != nil {
		if err := team.Begin(); err != nil {
			return err
		}
		defer func() { err = team.End(err) }()
	}
	if mistake != nil {
		return mistake
	}
	if !op.enter() {
		return fmt.Errorf("mmchain: %w", ErrClosed)
	}
	defer op.leave()
	if err := op.checkOverlap(r); err != nil {
		return err
	}
	if err := op.takeTurn(ctx); err != nil {
		return err
	}
	defer op.turns.Release(1)
	p, _ := op.passes.Get().(*pass[T])
	if p == nil {
		p = new(pass[T])
	}
	defer func() {
		p.totals.release(&op.spare)
		*p = pass[T]{}
		op.passes.Put(p)
	}()
	p.request, p.op, p.k = *r, op, registry.Kernels[T]()
	p.multiplies = r.rewrite != loadRows && r.rewrite != squareX && r.v.Cols > 0
	if r.isPlainChain() {
		p.chainer, _ = op.source.(chainer[T])
	}
	p.meter.report, p.meter.stage, p.meter.total = op.settings.progress, Passing, op.rows
	if ctx.Done() != nil {
		p.ctx = ctx
	}
	return p.run()
}

func (p *pass[T]) run() error {
	layout, stride := &p.op.layout, 0
	if !isEmpty(p.dst) {
		stride = p.op.sumStride(p.dst.Cols)
	}
	if p.partitions = layout.summing; stride == 0 && len(p.sums) == 0 {
		p.partitions = layout.free
	}
	plan := pool.Plan
	if p.f != nil || p.ctx != nil || p.meter.report != nil {
		plan = pool.PlanIsolated
	}
	slowdown := 0.75 + float64(0.25*float64(p.v.Cols)) // each further column of V adds a quarter of the first one's time
	count, team := len(p.partitions)-1, plan(float64(layout.work*tuning.NanosPerWork*slowdown))
	threads, err := p.op.planFor(p.v.Cols, len(p.sums), team.Helpers+1)
	if err != nil {
		return err
	}
	team.Helpers = threads - 1
	if err := p.totals.reserve(&p.op.spare, p.dst.Rows, stride, len(p.sums), count, threads); err != nil {
		return fmt.Errorf("mmchain: %w", err)
	}
	for done := 0; done < count; {
		w := wave[T]{p, done, min(done, 1)}
		size := min(count-done, p.totals.slots-w.firstSlot)
		pool.Run(&w, size, team)
		if err := p.failure.Load(); err != nil {
			return *err
		}
		p.totals.merge(w.firstSlot + size)
		done += size
	}
	if count == 0 { // X has no rows
		clear(p.totals.data[:p.totals.gap])
	}
	if team := p.op.settings.team; team != nil {
		if stride, err = p.sumAcross(team, stride); err != nil {
			return err
		}
	}
	p.store(stride)
	p.meter.finish(p.op.rows)
	return nil
}

// store rounds the totals into the outputs.
func (p *pass[T]) store(stride int) {
	product, sums := p.totals.slot(0)
	copy(p.sums, sums)
	if stride == 0 {
		return
	}
	for i := range p.dst.Rows {
		for j, total := range product[i*stride:][:p.dst.Cols] {
			p.dst.Data[i*p.dst.Stride+j] = T(total)
		}
	}
}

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
	z, blockSums := scratch.Get[T](w.op.layout.maxBlockRows*w.v.Cols), scratch.Get[float64](len(sums))
	partition := w.partitions[w.firstPartition+piece:]
	reader := w.op.store.Reader()
	defer reader.Close()
	firstRows := w.op.layout.blocks
	at := visit[T]{partition: rowRange{firstRows[partition[0]], firstRows[partition[1]]}}
	for block := partition[0]; block < partition[1] && w.failure.Load() == nil; block++ {
		clear(blockSums)
		at.block, at.rows = block, rowRange{firstRows[block], firstRows[block+1]}
		if err := w.block(&reader, at, z, product, blockSums[:len(sums):len(sums)]); err != nil {
			w.fail(err)
		}
		for i, term := range blockSums {
			sums[i] += term
		}
		w.meter.advance(at.rows.to - at.rows.from)
	}
	scratch.Put(z)
	scratch.Put(blockSums)
}

func (p *pass[T]) fail(err error) { p.failure.CompareAndSwap(nil, new(err)) }

func (p *pass[T]) block(reader *packed.Reader[T], at visit[T], buffer []T, product, sums []float64) (err error) {
	if p.ctx != nil {
		if err := p.ctx.Err(); err != nil {
			return err
		}
	}
	first, end := at.rows.from, at.rows.to
	if p.rewrite == storeRows || p.rewrite == loadRows {
		buffer = p.perRow[first:]
	}
	size := (end - first) * p.v.Cols
	z := blas.Matrix[T]{Rows: end - first, Cols: p.v.Cols, Data: buffer[:size:size], Stride: p.v.Cols}
	if at.products = 1; p.multiplies && len(product) > 0 {
		at.products = 2
	}
	if p.op.store != nil {
		if at.packed, err = reader.Block(at.block); err != nil {
			return fmt.Errorf("mmchain: %w", err)
		}
	}
	if p.chainer != nil && p.chainer.chain(p.k, at, p.v.Data, p.kernelRewrite(), product) {
		return nil
	}
	if p.multiplies {
		if err := p.op.source.multiply(p.k, at, p.v, z); err != nil {
			return err
		}
	}
	switch {
	case p.rewrite == weighRows:
		dense.ScaleRows(p.k, z.Cols, p.perRow[first:end], z.Data)
	case p.rewrite == subtractRows:
		p.k.Axpy(-1, p.perRow[first:end], z.Data)
	case p.rewrite == squareX && len(product) > 0:
		copyRows(z, p.v, first)
		wide, borrowed := widen(p.k, z.Data)
		defer scratch.Put(borrowed)
		return p.op.source.accumulateSquares(p.k, at, blas.Matrix[float64]{Rows: z.Rows, Cols: z.Cols, Data: wide, Stride: z.Stride}, product)
	case p.f != nil:
		if err := p.f(first, z, sums); err != nil {
			return err
		}
	}
	if len(product) == 0 {
		return nil
	}
	return p.op.source.accumulate(p.k, at, z, product)
}

// copyRows fills the compact z with the rows of u from first on.
func copyRows[T blas.Float](z, u blas.Matrix[T], first int) {
	if u.Stride == u.Cols {
		copy(z.Data, u.Data[first*u.Stride:])
		return
	}
	for i := range z.Rows {
		copy(z.Row(i), u.Row(first+i))
	}
}

package mmchain

import (
	"fmt"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/packed"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/mmchain/plan"
)

// newPacked returns an operator that has yet to count and place its blocks, and the terms to start from.
func newPacked[T blas.Float](s settings, store *packed.Store[T], problem plan.Problem) (*operator[T], terms) {
	problem.Census.Layout = plan.Packed
	h, first := newHolding(&s, problem, store)
	return &operator[T]{source: packedBlocks[T]{store}, sumStride: sparseStride, store: store, settings: s, holding: h}, first
}

func countBlock(c *plan.Census, rows, entries uint32, bytes int64) {
	c.Blocks, c.BlockRows = c.Blocks+1, max(c.BlockRows, int64(rows))
	c.BlockEntries, c.BlockBytes = max(c.BlockEntries, int64(entries)), max(c.BlockBytes, bytes)
}

// adoptStore takes the dimensions and the partitions from a complete store.
func (op *operator[T]) adoptStore() {
	s := op.store
	op.rows, op.cols = s.FirstRows[s.Blocks()], s.Cols
	op.layout = newLayout(s.FirstRows, s.Cols, func(block int) float64 {
		return footprint.SparseWork(int64(s.FirstRows[block]), s.EntriesBefore[block])
	})
}

// packedBlocks is the source for a packed X.
type packedBlocks[T blas.Float] struct{ store *packed.Store[T] }

// packedReader reads each block from memory or from disk, wherever it is at that moment.
type packedReader[T blas.Float] struct{ blocks packed.Reader[T] }

var packedReaders typedPool

func (p packedBlocks[T]) reader(shelf *packed.Shelf) blockReader[T] {
	r, _ := poolFor[T](&packedReaders).Get().(*packedReader[T])
	if r == nil {
		r = new(packedReader[T])
	}
	r.blocks = p.store.Reader()
	r.blocks.From(shelf)
	return r
}

func (r *packedReader[T]) pause() { r.blocks.Pause() }

func (r *packedReader[T]) close() {
	r.blocks.Close()
	poolFor[T](&packedReaders).Put(r)
}

// fetch returns a block. If that has every one of its columns in every row, full has its elements.
func (r *packedReader[T]) fetch(block int) (b *packed.Block[T], full blas.Matrix[T], err error) {
	if b, err = r.blocks.Block(block); err != nil {
		return nil, full, fmt.Errorf("mmchain: %w", err)
	}
	return b, blas.Matrix[T]{Rows: int(b.Height), Cols: int(b.Cols), Data: b.Dense(), Stride: int(b.Cols)}, nil
}

func (r *packedReader[T]) multiply(k *kernel.Set[T], at visit, v, z blas.Matrix[T]) error {
	b, full, err := r.fetch(at.Block)
	switch {
	case err != nil:
	case full.Data != nil:
		multiplyDense(k, full, v, z)
	default:
		b.Gather(k, at.Visit, factors(v, z))
	}
	return err
}

func (r *packedReader[T]) accumulate(k *kernel.Set[T], at visit, z blas.Matrix[T], sum blas.Matrix[float64]) error {
	b, full, err := r.fetch(at.Block)
	switch {
	case err != nil:
	case full.Data != nil:
		accumulateDense(k, full, z, sum.Data, sum.Stride)
	default:
		wide, borrowed := widen(k, z)
		defer scratch.Put(borrowed)
		b.Scatter(k, at.Visit, factors(sum, wide))
	}
	return err
}

func (r *packedReader[T]) chain(k *kernel.Set[T], at visit, v []T, f kernel.Rewrite[T], sum []float64) (bool, error) {
	b, full, err := r.fetch(at.Block)
	return err == nil && full.Data == nil && b.Chain(k, v, f.From(at.rows.from), sum), err
}

func (r *packedReader[T]) accumulateSquares(k *kernel.Set[T], at visit, z, sum blas.Matrix[float64]) error {
	b, full, err := r.fetch(at.Block)
	switch {
	case err != nil:
	case full.Data != nil:
		accumulateDenseSquares(full, z, sum)
	default:
		b.ScatterSquares(k, registry.Kernels[float64](), factors(sum, z))
	}
	return err
}

func (r *packedReader[T]) sort(at visit, bins *rowblock.Bins[float64]) error {
	b, _, err := r.fetch(at.Block)
	if err == nil {
		b.Sort(bins)
	}
	return err
}

func (r *packedReader[T]) addMoments(k *kernel.Set[T], at visit, w, first, second []float64) error {
	b, full, err := r.fetch(at.Block)
	switch {
	case err != nil:
	case full.Data != nil:
		addDenseMoments(full, w, first, second)
	default:
		b.Scatter(k, at.Visit, columnFactors(first, w))
		b.ScatterSquares(k, registry.Kernels[float64](), columnFactors(second, w))
	}
	return err
}

func (r *packedReader[T]) addDeviations(d *deviations[T], at visit) error {
	b, full, err := r.fetch(at.Block)
	switch {
	case err != nil:
	case full.Data != nil:
		d.addFull(full)
	default:
		b.EachRow(d.entries, d.addSparseRow)
	}
	return err
}

func (r *packedReader[T]) addToGram(g *gramSum[T], at visit, w []T) error {
	b, full, err := r.fetch(at.Block)
	switch {
	case err != nil:
	case full.Data != nil:
		g.addFull(full, w)
	default:
		g.beginSparse(at.height(), int(b.Entries), b.Values(), w)
		b.EachRow(g.entries, g.addSparseRow)
	}
	return err
}

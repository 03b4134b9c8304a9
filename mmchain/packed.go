package mmchain

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/packed"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/mmchain/plan"
)

// packedBlocks is the source for a packed X. It has no state: the pass reads each block, and hands it over in the visit.
type packedBlocks[T blas.Float] struct{}

// newPacked returns an operator that has yet to count and place its blocks.
func newPacked[T blas.Float](s settings, store *packed.Store[T], problem plan.Problem) *operator[T] {
	problem.Census.Layout = plan.Packed
	return &operator[T]{source: packedBlocks[T]{}, sumStride: sparseStride, store: store, settings: s, account: newAccount(&s, problem)}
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

// full returns a block's elements, if it has every one of its columns in every row.
func (at *visit[T]) full() (x blas.Matrix[T], ok bool) {
	b := &at.packed
	x = blas.Matrix[T]{Rows: int(b.Height), Cols: int(b.Cols), Data: b.Dense(), Stride: int(b.Cols)}
	return x, x.Data != nil
}

func (packedBlocks[T]) multiply(k *kernel.Set[T], at visit[T], v, z blas.Matrix[T]) error {
	if x, ok := at.full(); ok {
		multiplyDense(k, x, v, z)
		return nil
	}
	clear(z.Data)
	at.packed.Gather(k, at.first(), v.Data, v.Stride, z.Cols, z.Data)
	return nil
}

func (packedBlocks[T]) accumulate(k *kernel.Set[T], at visit[T], z blas.Matrix[T], sum []float64) error {
	if x, ok := at.full(); ok {
		accumulateDense(k, x, z, sum, sparseStride(z.Cols))
		return nil
	}
	wide, borrowed := widen(k, z.Data)
	defer scratch.Put(borrowed)
	at.packed.Scatter(k, registry.Kernels[float64](), at.last(), wide, z.Cols, sum)
	return nil
}

func (packedBlocks[T]) chain(k *kernel.Set[T], at visit[T], v []T, f kernel.Rewrite[T], sum []float64) bool {
	return at.packed.Dense() == nil && at.packed.Chain(k, v, f.From(at.rows.from), sum)
}

func (packedBlocks[T]) accumulateSquares(k *kernel.Set[T], at visit[T], z blas.Matrix[float64], sum []float64) error {
	if x, ok := at.full(); ok {
		accumulateDenseSquares(x, z.Data, z.Cols, sum, sparseStride(z.Cols))
	} else {
		at.packed.ScatterSquares(k, registry.Kernels[float64](), z.Data, z.Cols, sum)
	}
	return nil
}

package mmchain

import (
	"context"
	"fmt"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/compiled"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/operand"
	"github.com/ballast/ballast/internal/packed"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/mmchain/plan"
)

// csrBlocks is a borrowed CSR matrix.
type csrBlocks[T blas.Float] struct {
	inPlace
	list *rowblock.List[T]
}

// FromCSR returns an operator that borrows x, and adds six bytes a row. Its values may change between calls, but not
// during one. Its row pointers and column indices must not change: a call that finds that they have returns
// [sparse.ErrMalformed].
func FromCSR[T blas.Float](ctx context.Context, x *sparse.CSR[T], options ...Option) (*Operator[T], error) {
	return compiled.For[T, csrRoutines[T]](&csrTables).fromCSR(ctx, constructorSettings(options...), x)
}

func buildCSR[T blas.Float](ctx context.Context, s settings, x *sparse.CSR[T]) (*operator[T], error) {
	return recipe[T]{source: plan.CSR, build: func(ctx context.Context, s settings) (*operator[T], error) { return fromCSR(ctx, s, x) }}.construct(ctx, s)
}

func fromCSR[T blas.Float](ctx context.Context, s settings, x *sparse.CSR[T]) (*operator[T], error) {
	if x == nil {
		return nil, fmt.Errorf("%w: X is nil", ErrShape)
	}
	rows, cols := x.Dims()
	rowPtr, index, values := x.Raw()
	problem := plan.Problem{X: shapeOf[T](rows, cols, int64(x.NNZ())), Source: plan.CSR}
	return fromMatrix(ctx, s, problem, cutCSR(x), sparseStride, func(op *operator[T]) error {
		list, err := rowblock.New(ctx, cols, rowPtr, index, values, op.settings.maxBlockRows)
		if err != nil {
			return operand.ExplainChange(err)
		}
		op.source, op.borrowed = &csrBlocks[T]{list: list}, column(values)
		op.layout = newLayout(list.FirstRows, cols, list.WorkBefore)
		return nil
	})
}

func (c *csrBlocks[T]) reader(*packed.Shelf) blockReader[T] { return c }

func (c *csrBlocks[T]) chain(k *kernel.Set[T], at visit, v []T, f kernel.Rewrite[T], sum []float64) (bool, error) {
	if !c.list.Chains(at.Block) {
		return false, nil
	}
	return true, c.verdict(at.Block, c.list.Chain(k, at.Block, v, f.From(at.rows.from), sum))
}

func (c *csrBlocks[T]) multiply(k *kernel.Set[T], at visit, v, z blas.Matrix[T]) error {
	return c.verdict(at.Block, c.list.Gather(k, at.Visit, factors(v, z)))
}

func (c *csrBlocks[T]) accumulate(k *kernel.Set[T], at visit, z blas.Matrix[T], sum blas.Matrix[float64]) error {
	wide, borrowed := widen(k, z)
	defer scratch.Put(borrowed)
	return c.verdict(at.Block, c.list.ScatterWide(k, registry.Kernels[float64](), at.Visit, factors(sum, wide)))
}

func (c *csrBlocks[T]) accumulateSquares(k *kernel.Set[T], at visit, z, sum blas.Matrix[float64]) error {
	return c.verdict(at.Block, c.list.ScatterSquares(k, registry.Kernels[float64](), at.Block, factors(sum, z)))
}

func (c *csrBlocks[T]) sort(at visit, bins *rowblock.Bins[float64]) error {
	rowblock.Sort(c.list, at.Block, bins)
	return nil
}

func (c *csrBlocks[T]) addMoments(k *kernel.Set[T], at visit, w, first, second []float64) error {
	wide := registry.Kernels[float64]()
	return c.verdict(at.Block, c.list.ScatterWide(k, wide, at.Visit, columnFactors(first, w)) && c.list.ScatterSquares(k, wide, at.Block, columnFactors(second, w)))
}

func (c *csrBlocks[T]) addDeviations(d *deviations[T], at visit) error {
	return c.verdict(at.Block, c.list.EachRow(at.Block, d.entries, d.addSparseRow))
}

func (c *csrBlocks[T]) addToGram(g *gramSum[T], at visit, w []T) error {
	values := c.list.Values(at.Block)
	g.beginSparse(at.height(), len(values), values, w)
	return c.verdict(at.Block, c.list.EachRow(at.Block, g.entries, g.addSparseRow))
}

func (c *csrBlocks[T]) verdict(block int, inRange bool) error {
	if inRange {
		return nil
	}
	return changedRows(rowRange{c.list.FirstRows[block], c.list.FirstRows[block+1]})
}

func changedRows(rows rowRange) error {
	return fmt.Errorf("mmchain: rows %d to %d changed after the operator was built: %w", rows.from, rows.to-1, sparse.ErrMalformed)
}

package mmchain

import (
	"context"
	"fmt"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scratch"
)

// csrBlocks is a borrowed CSR matrix.
type csrBlocks[T blas.Float] struct{ list *rowblock.List[T] }

// FromCSR returns an operator that borrows x, and adds six bytes a row. Its values may change between calls, but not
// during one. Its row pointers and column indices must not change.
func FromCSR[T blas.Float](ctx context.Context, x *sparse.CSR[T], options ...Option) (*Operator[T], error) {
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	if x == nil {
		return nil, fmt.Errorf("mmchain: %w: X is nil", ErrShape)
	}
	rows, cols := x.Dims()
	rowPtr, index, values := x.Raw()
	list, err := rowblock.New(ctx, cols, rowPtr, index, values, s.maxBlockRows)
	if err != nil {
		return nil, err
	}
	return &Operator[T]{
		rows: rows, cols: cols, source: csrBlocks[T]{list}, borrowed: regionOf(column(values)),
		layout: newLayout(list.FirstRows, cols, func(row int) float64 { return rowblock.WorkBefore(rowPtr, row) }),
	}, nil
}

func (c csrBlocks[T]) multiply(k *kernel.Set[T], block int, v, z blas.Matrix[T], products int) error {
	clear(z.Data)
	return c.verdict(block, c.list.Gather(k, rowblock.Visit{Block: block, Of: products}, v.Data, v.Stride, z.Cols, z.Data))
}

func (c csrBlocks[T]) accumulate(k *kernel.Set[T], block int, z blas.Matrix[T], sum []float64, products int) error {
	wide, borrowed := widen(k, z.Data)
	defer scratch.Put(borrowed)
	return c.verdict(block, c.list.ScatterWide(k, rowblock.Visit{Block: block, Nth: products - 1, Of: products}, wide, z.Cols, sum))
}

func (c csrBlocks[T]) accumulateSquares(k *kernel.Set[T], block int, z blas.Matrix[T], sum []float64) error {
	wide, borrowed := widen(k, z.Data)
	defer scratch.Put(borrowed)
	return c.verdict(block, c.list.ScatterSquares(block, wide, z.Cols, sum))
}

func (csrBlocks[T]) sumStride(width int) int { return registry.Kernels[float64]().ScatterStride(width) }

func (c csrBlocks[T]) verdict(block int, inRange bool) error {
	if inRange {
		return nil
	}
	return fmt.Errorf("mmchain: rows %d to %d changed after the operator was built: %w",
		c.list.FirstRows[block], c.list.FirstRows[block+1]-1, sparse.ErrMalformed)
}

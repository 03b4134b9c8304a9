package mmchain

import (
	"context"
	"fmt"
	"sort"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scratch"
)

const (
	rowWork      = 2        // what a row costs beyond its entries, in entries
	csrBlockWork = 10 << 10 // two blocks, the current and the prefetched, stay in the second-level cache
	longRowStep  = 16 << 10 // entries of one row in one kernel call
	sortedLength = 64       // longer rows are not grouped: their ends are rare enough to mispredict
)

// csrBlocks is a borrowed CSR matrix. A block visits its rows grouped by length, which lets the processor predict
// where each ends. That defeats its prefetcher, so the kernels fetch the next block as they go.
type csrBlocks[T blas.Float] struct {
	cols   int
	rowPtr []int64
	index  []int32
	values []T
	blocks []int    // first rows
	order  []uint16 // from each block's first row on, its non-empty rows
	filled []uint16 // how many of those each block has
}

// FromCSR returns an operator that borrows x, and adds two bytes a row. Its values may change between calls, but not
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
	c := &csrBlocks[T]{cols: cols, order: make([]uint16, rows)}
	c.rowPtr, c.index, c.values = x.Raw()
	workBefore := func(row int) float64 {
		if row == 0 {
			return 0
		}
		return float64(c.rowPtr[row]) + rowWork*float64(row)
	}
	for row := 0; ; {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if c.blocks = append(c.blocks, row); row == rows {
			break
		}
		height := max(1, sort.Search(min(rows-row, csrBlockWork/rowWork, s.maxBlockRows), func(i int) bool {
			return workBefore(row+i+1)-workBefore(row) > csrBlockWork
		}))
		c.filled = append(c.filled, orderByLength(c.rowPtr[row:row+height+1], c.order[row:]))
		row += height
	}
	return &Operator[T]{
		rows: rows, cols: cols, source: c, layout: newLayout(c.blocks, cols, workBefore),
		borrowed: memory.RegionOf(c.values, 1, len(c.values), 0),
	}, nil
}

// orderByLength lists the non-empty rows by a stable counting sort, and returns how many there are.
func orderByLength(rowPtr []int64, order []uint16) uint16 {
	length := func(row int) uint64 { return min(uint64(rowPtr[row+1]-rowPtr[row]), sortedLength) }
	var next [sortedLength + 1]uint16
	for row := range len(rowPtr) - 1 {
		next[length(row)]++
	}
	filled := uint16(0)
	for n := 1; n <= sortedLength; n++ {
		next[n], filled = filled, filled+next[n]
	}
	for row := range len(rowPtr) - 1 {
		if n := length(row); n > 0 {
			order[next[n]] = uint16(row)
			next[n]++
		}
	}
	return filled
}

// parts returns how many kernel calls a block takes. Only a block of one long row takes several.
func (c *csrBlocks[T]) parts(block int) int {
	first, end := c.blocks[block], c.blocks[block+1]
	if c.filled[block] == 0 || end-first > 1 {
		return min(int(c.filled[block]), 1)
	}
	return 1 + int(min(uint64(c.rowPtr[end]-c.rowPtr[first]-1), uint64(len(c.values)))/longRowStep)
}

// rows returns one part of a block, set to prefetch the given one of so many equal shares of the next block.
// The row pointers of a long row's part are kept in bounds.
func (c *csrBlocks[T]) rows(block, part, share, shares int, bounds *[2]int64) kernel.Rows[T] {
	first, end := c.blocks[block], c.blocks[block+1]
	rows := kernel.Rows[T]{
		Order: c.order[first:][:c.filled[block]], RowPtr: c.rowPtr[first : end+1], Index: c.index, Values: c.values, Cols: c.cols,
	}
	if end-first == 1 {
		bounds[0] = c.rowPtr[first] + int64(part)*longRowStep
		bounds[1] = min(bounds[0]+longRowStep, c.rowPtr[end])
		rows.RowPtr = bounds[:]
	}
	ahead := int(c.rowPtr[c.blocks[min(block+2, len(c.blocks)-1)]]-c.rowPtr[end]) / shares
	rows.Ahead, rows.AheadStep = int(c.rowPtr[end])+share*ahead, min(ahead/len(rows.Order)+1, kernel.MaxAheadStep)
	return rows
}

func (c *csrBlocks[T]) multiply(k *kernel.Set[T], block int, v, z blas.Matrix[T], products int) error {
	clear(z.Data)
	var bounds [2]int64
	for part := range c.parts(block) {
		rows := c.rows(block, part, 0, products, &bounds)
		if !k.Gather(&rows, v.Data, v.Stride, z.Cols, z.Data) {
			return c.changed(block)
		}
	}
	return nil
}

func (c *csrBlocks[T]) accumulate(k *kernel.Set[T], block int, z blas.Matrix[T], sum []float64, products int) error {
	var wide []float64
	if same, ok := any(&z.Data).(*[]float64); ok {
		wide = *same
	} else {
		widened := scratch.Get[float64](len(z.Data))
		defer scratch.Put(widened)
		clear(widened)
		dense.AddWide(k, z.Data, widened)
		wide = widened
	}
	var bounds [2]int64
	for part := range c.parts(block) {
		rows := c.rows(block, part, products-1, products, &bounds)
		if !k.Scatter(&rows, wide, z.Cols, sum) {
			return c.changed(block)
		}
	}
	return nil
}

func (*csrBlocks[T]) sumStride(k *kernel.Set[T], width int) int { return k.ScatterStride(width) }

func (c *csrBlocks[T]) changed(block int) error {
	return fmt.Errorf("mmchain: rows %d to %d changed after the operator was built: %w",
		c.blocks[block], c.blocks[block+1]-1, sparse.ErrMalformed)
}

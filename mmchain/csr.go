package mmchain

import (
	"context"
	"fmt"
	"sort"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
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
	index  []int32
	values []T
	rows   []kernel.Row // from each block's first row on, its non-empty rows
	blocks []csrBlock   // and one more, to end the last
}

// fullStep stands for each whole step of a long row, whose own kernel.Row has only the remainder.
var fullStep = (&[1 + kernel.Lookahead]kernel.Row{{Length: longRowStep}})[:1]

type csrBlock struct{ firstRow, firstEntry, filledRows int }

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
	c := &csrBlocks[T]{cols: cols, index: index, values: values, rows: make([]kernel.Row, rows, rows+kernel.Lookahead)}
	workBefore := func(row int) float64 { return float64(rowPtr[row]) + rowWork*float64(row) }
	firstRows := []int{0}
	for row := 0; row < rows && ctx.Err() == nil; {
		height := max(1, sort.Search(min(rows-row, csrBlockWork/rowWork, s.maxBlockRows), func(i int) bool {
			return workBefore(row+i+1)-workBefore(row) > csrBlockWork
		}))
		c.blocks = append(c.blocks, csrBlock{row, int(rowPtr[row]), listByLength(rowPtr[row:row+height+1], c.rows[row:])})
		row += height
		firstRows = append(firstRows, row)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c.blocks = append(c.blocks, csrBlock{firstRow: rows, firstEntry: len(values)})
	return &Operator[T]{
		rows: rows, cols: cols, source: c, layout: newLayout(firstRows, cols, workBefore), borrowed: regionOf(column(values)),
	}, nil
}

// listByLength lists a block's non-empty rows by a stable counting sort, and returns how many there are.
func listByLength(rowPtr []int64, list []kernel.Row) (filled int) {
	var next [sortedLength + 1]int
	for row := range len(rowPtr) - 1 {
		next[min(rowPtr[row+1]-rowPtr[row], sortedLength)]++
	}
	for n := 1; n <= sortedLength; n++ {
		next[n], filled = filled, filled+next[n]
	}
	for row := range len(rowPtr) - 1 {
		if n := rowPtr[row+1] - rowPtr[row]; n > 0 {
			place := &next[min(n, sortedLength)]
			list[*place] = kernel.Row{Number: uint16(row), Start: uint16(rowPtr[row] - rowPtr[0]), Length: uint16(n % longRowStep)}
			*place++
		}
	}
	return filled
}

// visit runs a kernel over a block, as it prefetches the given one of so many equal shares of the next.
// A block with more than longRowStep entries is a single row, and takes several calls.
func (c *csrBlocks[T]) visit(block, share, shares int, run func(kernel.Rows[T]) bool) error {
	this, next := c.blocks[block], c.blocks[block+1]
	ahead := (c.blocks[min(block+2, len(c.blocks)-1)].firstEntry - next.firstEntry) / shares
	for from := this.firstEntry; from < next.firstEntry; from += longRowStep {
		entries := min(longRowStep, next.firstEntry-from)
		rows := kernel.Rows[T]{
			List: c.rows[this.firstRow:][:this.filledRows], Index: c.index[from:][:entries], Values: c.values[from:][:entries],
			Height: next.firstRow - this.firstRow, Cols: c.cols,
			Ahead: entries + share*ahead, AheadStep: min(ahead/this.filledRows+1, kernel.MaxAheadStep),
		}
		if entries == longRowStep {
			rows.List = fullStep
		}
		if !run(rows) {
			return fmt.Errorf("mmchain: rows %d to %d changed after the operator was built: %w",
				this.firstRow, next.firstRow-1, sparse.ErrMalformed)
		}
	}
	return nil
}

func (c *csrBlocks[T]) multiply(k *kernel.Set[T], block int, v, z blas.Matrix[T], products int) error {
	clear(z.Data)
	return c.visit(block, 0, products, func(x kernel.Rows[T]) bool { return k.Gather(&x, v.Data, v.Stride, z.Cols, z.Data) })
}

func (c *csrBlocks[T]) accumulate(k *kernel.Set[T], block int, z blas.Matrix[T], sum []float64, products int) error {
	var wide []float64
	if same, ok := any(&z.Data).(*[]float64); ok {
		wide = *same
	} else {
		wide = scratch.Get[float64](len(z.Data))
		defer scratch.Put(wide)
		clear(wide)
		dense.AddWide(k, z.Data, wide)
	}
	return c.visit(block, products-1, products, func(x kernel.Rows[T]) bool { return k.Scatter(&x, wide, z.Cols, sum) })
}

func (*csrBlocks[T]) sumStride(k *kernel.Set[T], width int) int { return k.ScatterStride(width) }

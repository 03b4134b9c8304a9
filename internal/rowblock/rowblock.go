// Package rowblock cuts a borrowed CSR matrix into blocks of rows, and runs the sparse kernels over them.
//
// A block visits its rows grouped by length, which lets the processor predict where each ends. That defeats its
// prefetcher, so the kernels fetch the next block as they go.
package rowblock

import (
	"context"
	"math"
	"sort"

	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/tuning"
)

// WorkBefore returns the work in all rows before a given one.
func WorkBefore(rowPtr []int64, row int) float64 {
	return footprint.SparseWork(int64(row), rowPtr[row])
}

// List is the blocks of a matrix X. It adds six bytes a row.
type List[T scalar.Float] struct {
	// FirstRows has each block's first row, and then the number of rows.
	FirstRows []int
	MaxHeight int

	cols   int
	index  []int32
	values []T
	rows   []kernel.Row // from each block's first row on, its non-empty rows
	blocks []block      // and one more, to end the last
}

type block struct {
	firstEntry, filledRows int
	pattern
}

// fullStep stands for each whole step of a long row, whose own kernel.Row has only the remainder.
var fullStep = (&[1 + kernel.Lookahead]kernel.Row{{Length: tuning.LongRowStep}})[:1]

// New cuts a CSR into blocks of at most maxHeight rows. Its errors are the context's, and [ErrChanged].
//
// The kernels trust the list, and the CSR's owner may change rowPtr at any time. So each block is listed from a copy of
// its pointers that has been checked, and the list never reads rowPtr again.
func New[T scalar.Float](ctx context.Context, cols int, rowPtr []int64, index []int32, values []T, maxHeight int) (*List[T], error) {
	rows := len(rowPtr) - 1
	l := &List[T]{FirstRows: []int{0}, cols: cols, index: index, values: values, rows: make([]kernel.Row, rows, rows+kernel.Lookahead)}
	maxHeight = min(maxHeight, rows, tuning.MostSparseRows)
	borrowed := scratch.Get[float64](maxHeight + 1)
	defer scratch.Put(borrowed)
	copied, start := memory.As[int64](memory.BytesOf(borrowed)), int64(0)
	for row := 0; row < rows; {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		height := max(1, sort.Search(min(rows-row, maxHeight), func(i int) bool {
			return WorkBefore(rowPtr, row+i+1)-WorkBefore(rowPtr, row) > tuning.BlockWork
		}))
		pointers := copied[:copy(copied, rowPtr[row:row+height+1])]
		end := pointers[height]
		if pointers[0] != start || end < start || end > int64(len(values)) || height > 1 && end-start > tuning.BlockWork {
			return nil, ErrChanged
		}
		filled, ok := listByLength(pointers, l.rows[row:])
		if !ok {
			return nil, ErrChanged
		}
		l.blocks = append(l.blocks, block{int(start), filled, patternOf(pointers, index, cols)})
		row, start = row+height, end
		l.FirstRows, l.MaxHeight = append(l.FirstRows, row), max(l.MaxHeight, height)
	}
	if start != int64(len(values)) {
		return nil, ErrChanged
	}
	l.blocks = append(l.blocks, block{firstEntry: len(values)})
	return l, ctx.Err()
}

// WorkBefore returns the work in all blocks before a given one.
func (l *List[T]) WorkBefore(block int) float64 {
	return footprint.SparseWork(int64(l.FirstRows[block]), int64(l.blocks[block].firstEntry))
}

// AnyHeight is the maxHeight that leaves the choice to New.
const AnyHeight = math.MaxInt

// listByLength lists a block's non-empty rows by a stable counting sort, and returns how many there are.
// It reports false if the pointers decrease.
func listByLength(rowPtr []int64, list []kernel.Row) (filled int, ok bool) {
	var next [tuning.SortedLength + 1]int
	for row := range len(rowPtr) - 1 {
		if rowPtr[row+1] < rowPtr[row] {
			return 0, false
		}
		next[min(rowPtr[row+1]-rowPtr[row], tuning.SortedLength)]++
	}
	for n := 1; n <= tuning.SortedLength; n++ {
		next[n], filled = filled, filled+next[n]
	}
	for row := range len(rowPtr) - 1 {
		if n := rowPtr[row+1] - rowPtr[row]; n > 0 {
			place := &next[min(n, tuning.SortedLength)]
			list[*place] = kernel.Row{Number: uint16(row), Start: uint16(rowPtr[row] - rowPtr[0]), Length: uint16(n % tuning.LongRowStep)}
			*place++
		}
	}
	return filled, true
}

package sparse

import (
	"slices"
	"sync"

	"github.com/ballast/ballast/blas"
)

const nanosPerTerm = 4

// Mul returns A·B, with an entry wherever a term falls, even if the terms sum to zero. Each entry adds its terms in
// the order of A's columns. A CSC is first copied into row form. The only error is a [*SizeError].
func Mul[T blas.Float](a, b Matrix[T], options ...Option) (*CSR[T], error) {
	_, depth := a.Dims()
	bRows, cols := b.Dims()
	require(depth == bRows, badShape)
	m := &multiplication[T]{a: byRows(a), b: byRows(b)}
	var columns []int32
	if cols/columnsPerEntry > b.NNZ() {
		m.b, columns = withoutEmptyColumns(m.b)
	}
	terms := float64(a.NNZ()) * (1 + float64(b.NNZ())/float64(max(depth, 1)))
	c, err := assemble(m, m.a, cols, terms*nanosPerTerm, options)
	if err == nil && columns != nil {
		for e, j := range c.colIdx {
			c.colIdx[e] = columns[j]
		}
	}
	return c, err
}

// withoutEmptyColumns returns the other columns of m as a matrix, and their numbers in m.
func withoutEmptyColumns[T blas.Float](m *CSR[T]) (*CSR[T], []int32) {
	columns := slices.Compact(slices.Sorted(slices.Values(m.colIdx)))
	colIdx := make([]int32, len(m.colIdx))
	for e, j := range m.colIdx {
		place, _ := slices.BinarySearch(columns, j)
		colIdx[e] = int32(place)
	}
	return &CSR[T]{rows: m.rows, cols: len(columns), rowPtr: m.rowPtr, colIdx: colIdx, values: m.values}, columns
}

// multiplication is Gustavson's method: row i of C is Σₖ A[i,k]·(row k of B), summed in a dense row.
type multiplication[T blas.Float] struct {
	a, b *CSR[T]

	mu   sync.Mutex
	idle []*denseRow[T]
}

func (m *multiplication[T]) takeRow() (row *denseRow[T]) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if last := len(m.idle) - 1; last >= 0 {
		row, m.idle = m.idle[last], m.idle[:last]
		return row
	}
	return newDenseRow(m.b)
}

func (m *multiplication[T]) putRow(row *denseRow[T]) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.idle = append(m.idle, row)
}

func (m *multiplication[T]) count(rows span, lengths []int64) {
	row, fetched := m.takeRow(), int64(0)
	for i := rows.from; i < rows.to; i++ {
		if m.a.rowPtr[i+1] > fetched {
			fetched = m.fetch(row, i, false)
		}
		lengths[i] = row.count(m.a.Row(i).Indices)
	}
	m.putRow(row)
}

func (m *multiplication[T]) fill(rows span, c *CSR[T]) {
	row, fetched := m.takeRow(), int64(0)
	for i := rows.from; i < rows.to; i++ {
		if m.a.rowPtr[i+1] > fetched {
			fetched = m.fetch(row, i, true)
		}
		row.multiply(m.a.Row(i), c.Row(i))
	}
	m.putRow(row)
}

// fetch brings into cache the rows of B that the next entries of A select, from row i on, and returns where they end.
func (m *multiplication[T]) fetch(row *denseRow[T], i int, values bool) (end int64) {
	end = min(m.a.rowPtr[i]+fetchedRows, int64(len(m.a.colIdx)))
	if selected := m.a.colIdx[m.a.rowPtr[i]:end]; len(selected) > 0 {
		row.fetch(selected, values)
	}
	return end
}

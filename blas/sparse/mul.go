package sparse

import (
	"slices"
	"sync"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// Mul returns A·B, with an entry wherever a term falls, even if the terms sum to zero. Each entry adds its terms in
// the order of A's columns. A CSC is first copied into row form. The only error is a [*SizeError].
func Mul[T blas.Float](a, b Matrix[T], options ...Option) (*CSR[T], error) {
	return routinesFor[T]().mul(a, b, options)
}

func mul[T blas.Float](a, b Matrix[T], options []Option) (*CSR[T], error) {
	require(a != nil && b != nil, nilMatrix)
	_, depth := a.Dims()
	bRows, cols := b.Dims()
	require(depth == bRows, badShape)
	limits, err := newSettings(options, a)
	if err != nil {
		return nil, err
	}
	m := &multiplication[T]{a: byRows(a)}
	if stored, transposed := b.stored(); transposed && depth/tuning.ColumnsPerEntry > a.NNZ()+b.NNZ() {
		// In row form, B would be nearly all pointers to empty rows.
		narrow, rows := withoutEmptyColumns(stored)
		m.a, b = onlyColumns(m.a, rows), narrow.Transposed()
	}
	m.b = byRows(b)
	var columns []int32
	if cols/tuning.ColumnsPerEntry > b.NNZ() {
		m.b, columns = withoutEmptyColumns(m.b)
	}
	if m.a.NNZ() >= m.b.rows {
		m.shiftedInB = shiftedRows(m.b)
	}
	terms := float64(a.NNZ()) * (1 + float64(b.NNZ())/float64(max(depth, 1)))
	c, err := assemble(m, m.a, cols, float64(terms*tuning.NanosPerTerm), &limits)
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
	require(len(columns) == 0 || columns[0] >= 0 && int(columns[len(columns)-1]) < m.cols, changedIndex)
	colIdx := make([]int32, len(m.colIdx))
	for e, j := range m.colIdx {
		place, _ := slices.BinarySearch(columns, j)
		colIdx[e] = int32(place)
	}
	return csrOf(m.rows, len(columns), m.rowPtr, colIdx, m.values), columns
}

// onlyColumns returns some columns of m, whose numbers increase, as a matrix.
func onlyColumns[T blas.Float](m *CSR[T], columns []int32) *CSR[T] {
	rowPtr, colIdx, values := make([]int64, m.rows+1), make([]int32, 0, m.NNZ()), make([]T, 0, m.NNZ())
	for i := range m.rows {
		row := m.Row(i)
		for e, j := range row.Indices {
			require(uint(j) < uint(m.cols), changedIndex)
			if place, found := slices.BinarySearch(columns, j); found {
				colIdx, values = append(colIdx, int32(place)), append(values, row.Values[e])
			}
		}
		rowPtr[i+1] = int64(len(colIdx))
	}
	return csrOf(m.rows, len(columns), rowPtr, colIdx, values)
}

// multiplication is Gustavson's method: row i of C is Σₖ A[i,k]·(row k of B).
type multiplication[T blas.Float] struct {
	a, b       *CSR[T]
	shiftedInB []bool // nil if A has too few entries to pay for it

	mu   sync.Mutex
	idle []*rowProduct[T]
}

func (m *multiplication[T]) takeRow() (row *rowProduct[T]) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if last := len(m.idle) - 1; last >= 0 {
		row, m.idle = m.idle[last], m.idle[:last]
		return row
	}
	return newRowProduct(m.b)
}

func (m *multiplication[T]) putRow(row *rowProduct[T]) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.idle = append(m.idle, row)
}

func (m *multiplication[T]) count(rows span.Span, lengths []int64, w *watch) {
	const tallyEvery = 1 << 16 // entries, since the threads share the tally
	row, fetched, untallied := m.takeRow(), int64(0), int64(0)
	for i, goOn := rows.From, w.tally(0); i < rows.To && goOn && !w.isStopped(); i++ {
		if i > rows.From && m.isShifted(i) {
			lengths[i] = lengths[i-1]
		} else {
			fetched = m.fetch(i, fetched, false)
			lengths[i] = row.count(m.a.Row(i).Indices)
		}
		if untallied += lengths[i]; untallied >= tallyEvery {
			goOn, untallied = w.tally(untallied), 0
		}
	}
	m.putRow(row)
}

func (m *multiplication[T]) fill(rows span.Span, c *CSR[T], w *watch) {
	row, fetched := m.takeRow(), int64(0)
	for i := rows.From; i < rows.To && !w.isStopped(); i++ {
		if i > rows.From {
			if i = m.fillShifted(span.Of(i, rows.To), c, w); i == rows.To {
				break
			}
		}
		fetched = m.fetch(i, fetched, true)
		row.multiply(m.a.Row(i), c.Row(i))
	}
	m.putRow(row)
}

// fetch keeps the rows of B on their way to the cache, some entries of A ahead of row i, and their row pointers further
// ahead still. It returns the entry that it reached.
func (m *multiplication[T]) fetch(i int, fetched int64, withValues bool) int64 {
	from, last := max(fetched, m.a.rowPtr[i]), int64(len(m.a.colIdx))
	if from >= min(m.a.rowPtr[i+1]+tuning.RowsAhead/2, last) {
		return fetched
	}
	to := min(m.a.rowPtr[i+1]+tuning.RowsAhead, last, from+tuning.MostFetched)
	selected := m.a.colIdx[from:to]
	if reach := int(selected[len(selected)-1]) - int(selected[0]); max(reach, -reach) < tuning.NearbyRows {
		return to
	}
	registry.Kernels[float64]().PrefetchAt(m.a.colIdx[to:min(to+to-from, last)], kernel.Recast[float64](m.b.rowPtr))
	if withValues {
		registry.Kernels[T]().PrefetchRows(selected, m.b.rowPtr, m.b.colIdx, m.b.values)
	} else {
		registry.Kernels[float32]().PrefetchRows(selected, m.b.rowPtr, m.b.colIdx, kernel.Recast[float32](m.b.colIdx))
	}
	return to
}

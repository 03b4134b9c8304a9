package sparse

import (
	"cmp"
	"slices"

	"github.com/ballast/ballast/blas"
)

type entry[T blas.Float] struct {
	col   int32
	value T
}

// sortedCopy returns m with each row in column order and repeated entries summed.
// The sort is stable, which fixes the order of each sum.
func (m *CSR[T]) sortedCopy() *CSR[T] {
	sorted := &CSR[T]{
		rows:   m.rows,
		cols:   m.cols,
		rowPtr: make([]int64, m.rows+1),
		colIdx: make([]int32, 0, m.NNZ()),
		values: make([]T, 0, m.NNZ()),
	}
	var row []entry[T]
	for i := range m.rows {
		row = row[:0]
		for k := m.rowPtr[i]; k < m.rowPtr[i+1]; k++ {
			row = append(row, entry[T]{m.colIdx[k], m.values[k]})
		}
		slices.SortStableFunc(row, func(a, b entry[T]) int { return cmp.Compare(a.col, b.col) })
		for k, e := range row {
			if k > 0 && e.col == row[k-1].col {
				sorted.values[len(sorted.values)-1] += e.value
				continue
			}
			sorted.colIdx = append(sorted.colIdx, e.col)
			sorted.values = append(sorted.values, e.value)
		}
		sorted.rowPtr[i+1] = int64(len(sorted.values))
	}
	return sorted
}

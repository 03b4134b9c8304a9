package sparse

import (
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/triplet"
)

// sortedCopy returns m with each row in column order and repeated entries summed.
// The sort is stable, which fixes the order of each sum.
func sortedCopy[T blas.Float](m *CSR[T]) *CSR[T] {
	rowPtr, colIdx, values := make([]int64, m.rows+1), slices.Clone(m.colIdx), slices.Clone(m.values)
	var sorter triplet.Sorter[T]
	kept := 0
	for i := range m.rows {
		start, end := m.rowPtr[i], m.rowPtr[i+1]
		kept += sorter.Merge(colIdx[kept:], values[kept:], colIdx[start:end], values[start:end])
		rowPtr[i+1] = int64(kept)
	}
	return csrOf(m.rows, m.cols, rowPtr, colIdx[:kept], values[:kept])
}

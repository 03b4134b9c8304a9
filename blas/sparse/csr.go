// Package sparse holds matrices that store only some of their entries.
package sparse

import "github.com/ballast/ballast/blas"

// CSR is a matrix in compressed sparse row form. Each row's columns are in increasing order, without repeats.
// The zero value is a 0×0 matrix. A CSR is safe for concurrent use while nothing writes to its slices.
type CSR[T blas.Float] struct {
	rows, cols int
	rowPtr     []int64
	colIdx     []int32
	values     []T
}

// NewCSR returns the rows×cols matrix whose row i has values[k] in column colIdx[k], for
// rowPtr[i] ≤ k < rowPtr[i+1]. Indices are zero-based and cols is at most 2³¹−1. rowPtr has rows+1
// elements, starts at 0 and ends at the common length of colIdx and values. Anything else is a [*StructureError].
//
// If every row's columns are in increasing order without repeats, the matrix borrows the three slices,
// and the caller must not change rowPtr or colIdx afterwards. Otherwise it holds a sorted copy in which
// repeated entries are summed in the order given. NewCSR never writes to its arguments, and keeps stored zeros.
func NewCSR[T blas.Float](rows, cols int, rowPtr []int64, colIdx []int32, values []T) (*CSR[T], error) {
	m := &CSR[T]{rows: rows, cols: cols, rowPtr: rowPtr, colIdx: colIdx, values: values}
	if err := m.checkSizes(); err != nil {
		return nil, err
	}
	if err := m.checkRowPointers(); err != nil {
		return nil, err
	}
	sorted, err := m.checkColumns()
	if err != nil {
		return nil, err
	}
	if !sorted {
		return m.sortedCopy(), nil
	}
	return m, nil
}

// Dims returns the numbers of rows and columns.
func (m *CSR[T]) Dims() (rows, cols int) { return m.rows, m.cols }

// NNZ returns the number of stored entries, stored zeros included.
func (m *CSR[T]) NNZ() int { return len(m.values) }

// Raw returns the matrix's own slices, laid out as [NewCSR] describes.
// The caller may change values, but not rowPtr or colIdx.
func (m *CSR[T]) Raw() (rowPtr []int64, colIdx []int32, values []T) {
	if m.rowPtr == nil {
		return []int64{0}, nil, nil
	}
	return m.rowPtr, m.colIdx, m.values
}

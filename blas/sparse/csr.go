package sparse

import (
	"slices"
	"sync/atomic"

	"github.com/ballast/ballast/blas"
)

// CSR is a matrix in compressed sparse row form. Each row's columns are in increasing order, without repeats.
// The zero value is a 0×0 matrix. A CSR is safe for concurrent use while nothing writes to its slices.
type CSR[T blas.Float] struct {
	rows, cols int
	rowPtr     []int64
	colIdx     []int32
	values     []T

	// The first product that needs one of these works it out from the structure, which never changes.
	blocks  atomic.Value // a *rowblock.List[T], which by name would bring the kernels into every user's package
	scatter atomic.Pointer[schedule]
}

// csrOf returns a matrix of the given slices, unchecked. Go lets a slice expression reach as far as the capacity, so
// that is cut to the length: a row pointer that changes later can then reach nothing beyond the entries.
func csrOf[T blas.Float](rows, cols int, rowPtr []int64, colIdx []int32, values []T) *CSR[T] {
	return &CSR[T]{rows: rows, cols: cols, rowPtr: slices.Clip(rowPtr), colIdx: slices.Clip(colIdx), values: slices.Clip(values)}
}

// NewCSR returns the rows×cols matrix whose row i has values[k] in column colIdx[k], for
// rowPtr[i] ≤ k < rowPtr[i+1]. Indices are zero-based and cols is at most 2³¹−1. rowPtr has rows+1
// elements, starts at 0 and ends at the common length of colIdx and values. Anything else is a [*StructureError].
//
// If every row's columns are in increasing order without repeats, the matrix borrows the three slices,
// and the caller must not change rowPtr or colIdx afterwards. Otherwise it holds a sorted copy in which
// repeated entries are summed in the order given. NewCSR never writes to its arguments, and keeps stored zeros.
//
// A routine that meets a changed rowPtr or colIdx panics or gives an unspecified result, but touches no other memory.
func NewCSR[T blas.Float](rows, cols int, rowPtr []int64, colIdx []int32, values []T) (*CSR[T], error) {
	return routinesFor[T]().newCSR(rows, cols, rowPtr, colIdx, values)
}

func newCSR[T blas.Float](rows, cols int, rowPtr []int64, colIdx []int32, values []T) (*CSR[T], error) {
	m := csrOf(rows, cols, rowPtr, colIdx, values)
	if err := checkSizes(m); err != nil {
		return nil, err
	}
	if err := checkRowPointers(m); err != nil {
		return nil, err
	}
	sorted, err := checkColumns(m)
	if err != nil {
		return nil, err
	}
	if !sorted {
		return sortedCopy(m), nil
	}
	return m, nil
}

// Dims returns the numbers of rows and columns.
func (m *CSR[T]) Dims() (rows, cols int) {
	require(m != nil, nilMatrix)
	return m.rows, m.cols
}

// NNZ returns the number of stored entries, stored zeros included.
func (m *CSR[T]) NNZ() int {
	require(m != nil, nilMatrix)
	return len(m.values)
}

// Raw returns the matrix's own slices, laid out as [NewCSR] describes.
// The caller may change values, but not rowPtr or colIdx.
func (m *CSR[T]) Raw() (rowPtr []int64, colIdx []int32, values []T) {
	require(m != nil, nilMatrix)
	if m.rowPtr == nil {
		return []int64{0}, nil, nil
	}
	return m.rowPtr, m.colIdx, m.values
}

// Row returns row i, which shares the matrix's memory. The caller may change its values, but not its indices.
func (m *CSR[T]) Row(i int) Vector[T] {
	if m == nil { // require would make Row too large to inline
		panic(nilMatrix)
	}
	if uint(i) >= uint(m.rows) {
		panic(badRow)
	}
	from, to := m.rowPtr[i], m.rowPtr[i+1]
	return Vector[T]{m.colIdx[from:to:to], m.values[from:to:to]}
}

// SliceRows returns the rows from ≤ i < to. It shares their indices and values, and copies only their row pointers.
func (m *CSR[T]) SliceRows(from, to int) *CSR[T] {
	require(m != nil, nilMatrix)
	require(0 <= from && from <= to && to <= m.rows, badRow)
	rowPtr, colIdx, values := m.Raw()
	first, end := rowPtr[from], rowPtr[to]
	rowPtr = slices.Clone(rowPtr[from : to+1])
	for i := range rowPtr {
		rowPtr[i] -= first
	}
	return csrOf(to-from, m.cols, rowPtr, colIdx[first:end:end], values[first:end:end])
}

// Clone returns a copy that shares no memory with m.
func (m *CSR[T]) Clone() *CSR[T] {
	require(m != nil, nilMatrix)
	return csrOf(m.rows, m.cols, slices.Clone(m.rowPtr), slices.Clone(m.colIdx), slices.Clone(m.values))
}

// ScaleRows sets m = diag(d)·m, in place. Like every change of values, that shows in whatever shares them.
func (m *CSR[T]) ScaleRows(d []T) {
	require(m != nil, nilMatrix)
	require(len(d) == m.rows, badShape)
	requireApart(vectorRegion(m.values), vectorRegion(d))
	for i, factor := range d {
		row := m.values[m.rowPtr[i]:m.rowPtr[i+1]]
		for e := range row {
			row[e] = T(row[e] * factor)
		}
	}
}

// ScaleCols sets m = m·diag(d), in place.
func (m *CSR[T]) ScaleCols(d []T) {
	require(m != nil, nilMatrix)
	require(len(d) == m.cols, badShape)
	requireApart(vectorRegion(m.values), vectorRegion(d))
	for e, j := range m.colIdx {
		m.values[e] = T(m.values[e] * d[j])
	}
}

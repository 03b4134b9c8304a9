package sparse

import (
	"math"

	"github.com/ballast/ballast/blas"
)

// FromDense returns a copy of the elements of m that are not zero. It keeps NaNs.
func FromDense[T blas.Float](m blas.Matrix[T]) *CSR[T] {
	checkDense(m)
	require(m.Cols <= math.MaxInt32, tooManyCols)
	rowPtr, entries := make([]int64, m.Rows+1), int64(0)
	for i := range m.Rows {
		for _, value := range m.Row(i) {
			if value != 0 {
				entries++
			}
		}
		rowPtr[i+1] = entries
	}
	colIdx, values := make([]int32, 0, entries), make([]T, 0, entries)
	for i := range m.Rows {
		for j, value := range m.Row(i) {
			if value != 0 {
				colIdx, values = append(colIdx, int32(j)), append(values, value)
			}
		}
	}
	return csrOf(m.Rows, m.Cols, rowPtr, colIdx, values)
}

// ToDense returns a dense copy.
func (m *CSR[T]) ToDense() blas.Matrix[T] { return routinesFor[T]().toDense(m) }

// ToDense returns a dense copy.
func (m CSC[T]) ToDense() blas.Matrix[T] { return routinesFor[T]().toDense(m) }

func toDense[T blas.Float](m Matrix[T]) blas.Matrix[T] {
	stored, transposed := m.stored()
	dense := blas.NewMatrix[T](m.Dims())
	rowStep, colStep := blockOf(dense, transposed).Steps()
	for i := range stored.rows {
		row := stored.Row(i)
		for e, j := range row.Indices {
			require(uint(j) < uint(stored.cols), changedIndex)
			dense.Data[i*rowStep+int(j)*colStep] = row.Values[e]
		}
	}
	return dense
}

package blas

import (
	"fmt"

	"github.com/ballast/ballast/internal/strided"
)

// Matrix is a row-major view of a dense matrix: element (i, j) is Data[i*Stride+j].
// It has the fields of blas64.General in the same order, so Matrix[float64](general) converts one.
// FromMat and ToMat, in [github.com/ballast/ballast/blas/sparse], convert to and from gonum's mat.Dense.
type Matrix[T Number] struct {
	Rows, Cols int
	Data       []T
	Stride     int
}

// NewMatrix returns a rows×cols matrix of zeros. It panics if a dimension is negative.
func NewMatrix[T Number](rows, cols int) Matrix[T] {
	require(rows >= 0, mLT0)
	require(cols >= 0, nLT0)
	require(strided.Fits(rows, cols, cols, maxInt), tooLarge)
	return Matrix[T]{Rows: rows, Cols: cols, Data: make([]T, rows*cols), Stride: max(cols, 1)}
}

// Row returns row i, sharing the matrix's memory.
func (m Matrix[T]) Row(i int) []T {
	require(uint(i) < uint(m.Rows), badRow)
	if m.Cols == 0 {
		return nil
	}
	return m.Data[i*m.Stride:][:m.Cols:m.Cols]
}

// Slice returns the block of rows [i, k) and columns [j, l), sharing the matrix's memory. The arguments are in the order
// of gonum's mat.Dense.Slice, but the block may be empty. It panics unless the block lies within the matrix.
func (m Matrix[T]) Slice(i, k, j, l int) Matrix[T] {
	if i < 0 || k < i || m.Rows < k || j < 0 || l < j || m.Cols < l {
		badBlock(i, k, j, l, m.Rows, m.Cols)
	}
	block := Matrix[T]{Rows: k - i, Cols: l - j, Stride: strideOf(&m)}
	if i < k && j < l {
		require(m.Stride >= m.Cols, badLdA)
		require(strided.Fits(k, l, m.Stride, len(m.Data)), shortA)
		end := (k-1)*m.Stride + l
		block.Data = m.Data[i*m.Stride+j : end : end]
	}
	return block
}

func badBlock(i, k, j, l, rows, cols int) {
	panic(fmt.Sprintf("blas: slice [%d:%d, %d:%d] out of range of a %d×%d matrix", i, k, j, l, rows, cols))
}

// strideOf returns the leading dimension. A matrix without elements may have any Stride, zero included.
func strideOf[T Number](m *Matrix[T]) int {
	if m.Rows == 0 || m.Cols == 0 {
		return max(1, m.Cols)
	}
	return m.Stride
}

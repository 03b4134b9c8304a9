package blas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/scalar"
)

// Float is float32 or float64.
type Float = scalar.Float

// Complex is complex64 or complex128.
type Complex = scalar.Complex

// Number is any of the four BLAS types.
type Number = scalar.Number

// Matrix is a row-major view of a dense matrix: element (i, j) is Data[i*Stride+j].
// It has the fields of blas64.General in the same order, so Matrix[float64](general) converts one.
type Matrix[T Number] struct {
	Rows, Cols int
	Data       []T
	Stride     int
}

// NewMatrix returns a rows×cols matrix of zeros. It panics if a dimension is negative.
func NewMatrix[T Number](rows, cols int) Matrix[T] {
	require(rows >= 0, mLT0)
	require(cols >= 0, nLT0)
	require(fits(rows, cols, cols, maxInt), tooLarge)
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

// The flag types are gonum's, so that one import is enough.
type (
	// Transpose says whether a routine uses a matrix, its transpose or its conjugate transpose.
	Transpose = blas.Transpose
	// Uplo says which triangle of a matrix is stored.
	Uplo = blas.Uplo
	// Diag says whether a triangular matrix's diagonal is stored or taken to be ones.
	Diag = blas.Diag
	// Side says whether a matrix multiplies from the left or from the right.
	Side = blas.Side
)

// The values of the flags.
const (
	NoTrans   = blas.NoTrans
	Trans     = blas.Trans
	ConjTrans = blas.ConjTrans
	Upper     = blas.Upper
	Lower     = blas.Lower
	NonUnit   = blas.NonUnit
	Unit      = blas.Unit
	Left      = blas.Left
	Right     = blas.Right
)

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

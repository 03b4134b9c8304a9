package lapack

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/compiled"
	"github.com/ballast/ballast/internal/stack"
)

// routines is how the generic API reaches the code that this package has compiled. Package compiled says why.
type routines[T blas.Number] struct {
	solve        func(x, a, b blas.Matrix[T]) error
	leastSquares func(x, a, b blas.Matrix[T]) (int, error)

	factorizeLU, factorizeQR func(*factors[T], blas.Matrix[T]) error
	factorizeCholesky        func(*factors[T], blas.Uplo, blas.Matrix[T]) error
	factorizePivotedQR       func(f *factors[T], tolerance float64, a blas.Matrix[T]) error

	solveWith func(f *factors[T], t blas.Transpose, x, b blas.Matrix[T]) error
	invert    func(*factors[T], blas.Matrix[T]) error
	applyQ    func(*factors[T], blas.Side, blas.Transpose, blas.Matrix[T]) error
	logDet    func(*factors[T]) (float64, T)
	condition func(*factors[T]) float64
	triangle  func(*factors[T], blas.Uplo) blas.Matrix[T]
	formQ     func(f *factors[T], cols int) blas.Matrix[T]

	factorizeEigenSym             func(s *spectrum[T], half blas.Uplo, hasVectors bool, a blas.Matrix[T]) error
	factorizeSVD                  func(s *spectrum[T], hasVectors, isFull bool, tolerance float64, a blas.Matrix[T]) error
	factorizeEigen                func(s *spectrum[T], hasLeft, hasRight bool, a blas.Matrix[T]) error
	factorizeSchur, pseudoInverse func(*spectrum[T], blas.Matrix[T]) error
	solveBySVD                    func(s *spectrum[T], x, b blas.Matrix[T]) error
	copyOf                        func(*spectrum[T], *vectors[T]) blas.Matrix[T]
	complexVectors                func(*spectrum[T], *vectors[T]) blas.Matrix[complex128]
}

var tables = compiled.Tables{
	newRoutines[float32](), newRoutines[float64](), newRoutines[complex64](), newRoutines[complex128](),
}

func newRoutines[T blas.Number]() *routines[T] {
	return &routines[T]{
		solve: solve[T], leastSquares: leastSquares[T],
		factorizeLU: factorizeLU[T], factorizeQR: factorizeQR[T], factorizeCholesky: factorizeCholesky[T],
		factorizePivotedQR: factorizePivotedQR[T], solveWith: solveWith[T], invert: invert[T], applyQ: applyQ[T],
		logDet: logDet[T], condition: condition[T], triangle: triangle[T], formQ: formQ[T],
		factorizeEigenSym: factorizeEigenSym[T], factorizeSVD: factorizeSVD[T], factorizeEigen: factorizeEigen[T], factorizeSchur: factorizeSchur[T],
		pseudoInverse: pseudoInverse[T], solveBySVD: solveBySVD[T], copyOf: copyOf[T], complexVectors: complexVectors[T],
	}
}

func routinesFor[T blas.Number]() *routines[T] { return compiled.For[T, routines[T]](&tables) }

// lend passes a matrix to one of the routines, and lets its elements stay on the caller's stack.
func lend[T blas.Number](a blas.Matrix[T]) blas.Matrix[T] {
	return blas.Matrix[T]{Rows: a.Rows, Cols: a.Cols, Data: stack.HideSlice(a.Data), Stride: a.Stride}
}

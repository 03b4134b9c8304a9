// Package lapack solves linear systems, least-squares problems and eigenproblems, in float32, float64, complex64 and complex128.
//
// [Solve] and [LeastSquares] answer one problem in one call. [LU], [Cholesky], [QR] and [PivotedQR] keep a factorisation,
// for more right-hand sides, the inverse, the determinant or the condition number. [EigenSym], [Eigen], [Schur] and [SVD]
// find eigenvalues and singular values, with their vectors. [Install] puts the same code under gonum.
//
// A factorisation's zero value is ready. Factorize does not write its matrix, and reuses the value's memory, so a copy of
// the value does not outlive the next Factorize. All other methods only read the value, and are safe for concurrent use.
// Those without an error result panic if there are no factors.
//
// Matrices are row-major, and ᴴ is the conjugate transpose. Right-hand sides are columns: [Column] makes one from a slice.
// A solution may overwrite its right-hand side. A result has the same bits for any thread count.
// docs/lapack.md and docs/eigen.md have the whole contract.
package lapack

import "github.com/ballast/ballast/blas"

// Column returns x as a matrix of one column, which shares its memory.
func Column[T blas.Number](x []T) blas.Matrix[T] {
	return blas.Matrix[T]{Rows: len(x), Cols: 1, Data: x, Stride: 1}
}

// Solve sets X to the solution of A·X = B, for a square A. It is [LU.Factorize] and then [LU.Solve], and has their errors.
func Solve[T blas.Number](x, a, b blas.Matrix[T]) error {
	return routinesFor[T]().solve(lend(x), lend(a), lend(b))
}

// LeastSquares sets each column of X to the x that minimises ‖A·x − b‖, for an m×n A and that column of B. If many do,
// because A is wide or its columns are dependent, it takes the shortest. It returns the rank that it used.
//
// The rank is min(m, n) if A would be far from singular with its columns scaled to length 1, or its rows if it is wide. So a
// variable's units do not get it dropped. Otherwise the rank is [PivotedQR]'s, which also lets you set the tolerance.
//
// The error is [ErrShape] or [ErrNotFinite].
func LeastSquares[T blas.Number](x, a, b blas.Matrix[T]) (rank int, err error) {
	return routinesFor[T]().leastSquares(lend(x), lend(a), lend(b))
}

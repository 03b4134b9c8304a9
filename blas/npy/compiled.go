package npy

import (
	"iter"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/compiled"
)

// These tables keep the readers and writers out of users' builds, as package compiled explains.

type denseRoutines[T blas.Number] struct {
	matrix func(input) (blas.Matrix[T], error)
	vector func(input) ([]T, error)
	array  func(name string, m blas.Matrix[T]) Array
}

type realRoutines[T blas.Float] struct {
	rows         func(input) iter.Seq2[sparse.Vector[T], error]
	sparse       func(input) (*sparse.CSR[T], error)
	sparseOutput func(*sparse.CSR[T], []Option) output
}

func newDense[T blas.Number]() *denseRoutines[T] {
	return &denseRoutines[T]{readMatrix[T], readVector[T], arrayOf[T]}
}

func newReal[T blas.Float]() *realRoutines[T] {
	return &realRoutines[T]{readRows[T], readSparse[T], sparseOutput[T]}
}

var (
	denseTables = compiled.Tables{newDense[float32](), newDense[float64](), newDense[complex64](), newDense[complex128]()}
	realTables  = compiled.Tables{newReal[float32](), newReal[float64]()}
)

func denseFor[T blas.Number]() *denseRoutines[T] {
	return compiled.For[T, denseRoutines[T]](&denseTables)
}

func realFor[T blas.Float]() *realRoutines[T] { return compiled.For[T, realRoutines[T]](&realTables) }

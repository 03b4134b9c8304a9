package sparse

import (
	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/compiled"
	"github.com/ballast/ballast/internal/stack"
)

// routines is how the generic API reaches the code that this package has compiled. Package compiled says why.
// For the same reason, a CSR's unexported helpers are functions and not methods.
type routines[T blas.Float] struct {
	newCSR      func(rows, cols int, rowPtr []int64, colIdx []int32, values []T) (*CSR[T], error)
	packPending func(b *Builder[T])
	build       func(b *Builder[T]) *CSR[T]
	toDense     func(m Matrix[T]) blas.Matrix[T]

	scal       func(alpha T, x []T)
	gemv       func(t blas.Transpose, alpha T, a Matrix[T], x []T, beta T, y []T)
	mulVecTo   func(m *CSR[T], dst *mat.VecDense, trans bool, x mat.Vector)
	gemvSparse func(t blas.Transpose, alpha T, a Matrix[T], x Vector[T], beta T, y []T)
	denseGemv  func(t blas.Transpose, alpha T, a blas.Matrix[T], x Vector[T], beta T, y []T)
	gemm       func(tA, tB blas.Transpose, alpha T, a Matrix[T], b blas.Matrix[T], beta T, c blas.Matrix[T])
	denseGemm  func(tA, tB blas.Transpose, alpha T, a blas.Matrix[T], b Matrix[T], beta T, c blas.Matrix[T])
	add        func(alpha T, a Matrix[T], beta T, b Matrix[T], options []Option) (*CSR[T], error)
	mul        func(a, b Matrix[T], options []Option) (*CSR[T], error)
}

var tables = compiled.Tables{newRoutines[float32](), newRoutines[float64]()}

func newRoutines[T blas.Float]() *routines[T] {
	return &routines[T]{
		newCSR: newCSR[T], packPending: packPending[T], build: build[T], toDense: toDense[T],
		scal: scal[T], gemv: gemv[T], mulVecTo: mulVecTo[T], gemvSparse: gemvSparse[T], denseGemv: denseGemv[T],
		gemm: gemm[T], denseGemm: denseGemm[T], add: add[T], mul: mul[T],
	}
}

func routinesFor[T blas.Float]() *routines[T] { return compiled.For[T, routines[T]](&tables) }

// lendDense and lendVector pass an operand to one of the routines, and let it stay on the caller's stack.
func lendDense[T blas.Float](m blas.Matrix[T]) blas.Matrix[T] {
	return blas.Matrix[T]{Rows: m.Rows, Cols: m.Cols, Data: stack.HideSlice(m.Data), Stride: m.Stride}
}

func lendVector[T blas.Float](x Vector[T]) Vector[T] {
	return Vector[T]{stack.HideSlice(x.Indices), stack.HideSlice(x.Values)}
}

// Package strided describes dense matrices in memory: how to step through one or its transpose, and whether one fits
// its slice.
package strided

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/scalar"
)

// View is op(A) for a row-major A, without its dimensions. Stride is that of A itself.
type View[T scalar.Number] struct {
	Data             []T
	Stride           int
	Transposed, Conj bool
}

// Of returns the view of a that t asks for.
func Of[T scalar.Number](t blas.Transpose, a []T, stride int) View[T] {
	return View[T]{a, stride, t != blas.NoTrans, Conjugates[T](t)}
}

// Plain returns a as it is.
func Plain[T scalar.Number](a []T, stride int) View[T] { return View[T]{Data: a, Stride: stride} }

// Conjugates reports whether t changes the values of a matrix of T.
func Conjugates[T scalar.Number](t blas.Transpose) bool {
	return scalar.IsComplex[T]() && t == blas.ConjTrans
}

// Flag undoes Of. No flag stands for a view that is conjugated but not transposed.
func (v View[T]) Flag() blas.Transpose {
	switch {
	case v.Conj:
		return blas.ConjTrans
	case v.Transposed:
		return blas.Trans
	}
	return blas.NoTrans
}

// Steps returns the distances between the view's rows and between its columns.
func (v View[T]) Steps() (row, col int) {
	if v.Transposed {
		return 1, v.Stride
	}
	return v.Stride, 1
}

// From returns the view that starts at element (i, j).
func (v View[T]) From(i, j int) View[T] {
	row, col := v.Steps()
	v.Data = v.Data[i*row+j*col:]
	return v
}

// Flip returns the transpose, or the conjugate transpose.
func (v View[T]) Flip(conj bool) View[T] {
	v.Transposed, v.Conj = !v.Transposed, v.Conj != conj
	return v
}

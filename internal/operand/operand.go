// Package operand has what operators and general products both need to know about the matrices that they are given.
package operand

import (
	"errors"
	"fmt"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/strided"
	"github.com/ballast/ballast/mmchain/plan"
)

// ErrShape is mmchain's.
var ErrShape = errors.New("mismatched dimensions")

// ErrChanged is the error for a borrowed CSR that was valid when it was made, but whose owner has since written to its row
// pointers or indices.
var ErrChanged = fmt.Errorf("%w: it changed after NewCSR, and its %w", sparse.ErrMalformed, rowblock.ErrChanged)

// ExplainChange gives [ErrChanged] for a [rowblock.ErrChanged], and leaves any other error as it is.
func ExplainChange(err error) error {
	if errors.Is(err, rowblock.ErrChanged) {
		return ErrChanged
	}
	return err
}

// Check returns an [ErrShape] for a matrix that does not fit its own slice.
func Check[T blas.Float](name string, m blas.Matrix[T]) error {
	switch strided.Check(m.Rows, m.Cols, m.Stride, len(m.Data)) {
	case strided.NegativeSize:
		return fmt.Errorf("%w: %s is %d×%d", ErrShape, name, m.Rows, m.Cols)
	case strided.NarrowStride:
		return fmt.Errorf("%w: %s has %d columns, but a stride of %d", ErrShape, name, m.Cols, m.Stride)
	case strided.ShortData:
		return fmt.Errorf("%w: %s is %d×%d with a stride of %d, but has only %d elements",
			ErrShape, name, m.Rows, m.Cols, m.Stride, len(m.Data))
	}
	return nil
}

// Element returns the planner's name for T.
func Element[T blas.Float]() plan.Element {
	if scalar.Size[T]() == 4 {
		return plan.Float32
	}
	return plan.Float64
}

// IsEmpty reports whether m has no elements.
func IsEmpty[T blas.Float](m blas.Matrix[T]) bool { return m.Rows == 0 || m.Cols == 0 }

// CopyRows fills the compact z with the rows of u from first on.
func CopyRows[T blas.Float](z, u blas.Matrix[T], first int) {
	if u.Stride == u.Cols {
		copy(z.Data, u.Data[first*u.Stride:])
		return
	}
	for i := range z.Rows {
		copy(z.Row(i), u.Row(first+i))
	}
}

package mmchain

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/operand"
)

// rewrite is what a pass does to z, a block's rows of X·V, between its two products. The named products use these
// constants instead of a func, which would have to be allocated.
type rewrite int

const (
	keepRows     rewrite = iota
	weighRows            // z ⊙= perRow
	subtractRows         // z −= perRow
	storeRows            // z is part of perRow, which receives X·V
	loadRows             // z is part of perRow, in place of X·V
	squareX              // the same, and z multiplies X∘X
	gramOfX              // there is no z: the pass computes XᵀWX, and perRow is w or has no data
	momentsOfX           // the same for the weighted sums of X's columns, and of their squares, which are the sums
)

var perRowNames = [...]string{weighRows: "w", subtractRows: "y", storeRows: "", loadRows: "u", squareX: "u", gramOfX: "w", momentsOfX: "w"}

// request is one call's operands.
type request[T blas.Float] struct {
	name    string
	rewrite rewrite
	dst, v  blas.Matrix[T]
	perRow  blas.Matrix[T] // has a row for each row of X
	sums    []float64
	centres []float64 // if there are any, the moments are about these
	skipped int       // blocks of a Gram matrix, after each that is taken
	f       func(firstRow int, z blas.Matrix[T], sums []float64) error
}

// width returns the columns of z.
func (r *request[T]) width() int {
	if r.rewrite == loadRows || r.rewrite == squareX {
		return r.perRow.Cols
	}
	return r.v.Cols
}

// ownsZ reports whether z needs memory of its own. The kernels cannot take a single column with a stride.
func (r *request[T]) ownsZ() bool {
	return r.rewrite < storeRows || r.perRow.Cols == 1 && r.perRow.Stride != 1
}

// isPlainChain reports whether r is Xᵀ·f(X·v) for a contiguous v, and an f that the kernels know.
func (r *request[T]) isPlainChain() bool {
	return r.rewrite < storeRows && r.f == nil && r.v.Cols == 1 && r.v.Stride == 1 && !operand.IsEmpty(r.dst)
}

func (r *request[T]) kernelRewrite() kernel.Rewrite[T] {
	return kernel.Rewrite[T]{PerRow: r.perRow.Data, Weighs: r.rewrite == weighRows, Subtracts: r.rewrite == subtractRows}
}

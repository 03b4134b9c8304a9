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
	storeRows            // z is perRow, which receives X·v
	loadRows             // z is perRow, in place of X·v
	squareX              // z is a copy of v's rows, in place of X·v, and multiplies X∘X
)

var perRowNames = [...]string{weighRows: "w", subtractRows: "y", storeRows: "", loadRows: "u", squareX: ""}

// request is one call's operands.
type request[T blas.Float] struct {
	name    string
	rewrite rewrite
	dst, v  blas.Matrix[T]
	perRow  []T
	sums    []float64
	f       func(firstRow int, z blas.Matrix[T], sums []float64) error
}

// isPlainChain reports whether r is Xᵀ·f(X·v) for a contiguous v, and an f that the kernels know.
func (r *request[T]) isPlainChain() bool {
	known := r.rewrite == keepRows && r.f == nil || r.rewrite == weighRows || r.rewrite == subtractRows
	return known && r.v.Cols == 1 && r.v.Stride == 1 && !operand.IsEmpty(r.dst)
}

func (r *request[T]) kernelRewrite() kernel.Rewrite[T] {
	return kernel.Rewrite[T]{PerRow: r.perRow, Weighs: r.rewrite == weighRows, Subtracts: r.rewrite == subtractRows}
}

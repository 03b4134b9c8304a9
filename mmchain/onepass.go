package mmchain

import (
	"context"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/product"
	"github.com/ballast/ballast/mmchain/budget"
)

// prepareChain returns the operator for a one-pass step of a general product.
func prepareChain[T blas.Float](ctx context.Context, x *product.Operand[T], width int) (product.Chain[T], error) {
	unlimited := Budget(budget.New("product", budget.Unlimited)) // the product reserves for it
	given := constructorSettings(unlimited, MaxRightColumns(width))
	if x.CSR != nil {
		return buildCSR(ctx, given, x.CSR)
	}
	return buildDense(ctx, given, x.Dense)
}

// Weighted implements [product.Chain].
func (op *operator[T]) Weighted(ctx context.Context, dst, v blas.Matrix[T], w []T) error {
	r := request[T]{rewrite: keepRows, dst: dst, v: v}
	if w != nil {
		r.rewrite, r.perRow = weighRows, w
	}
	return op.run(ctx, &r, nil)
}

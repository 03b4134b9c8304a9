package mmchain

import (
	"context"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/product"
	"github.com/ballast/ballast/mmchain/budget"
)

// prepareChain is the [product.Prepare] of general products.
func prepareChain[T blas.Float](ctx context.Context, x *product.Operand[T], width int) (product.Chain[T], error) {
	unlimited := Budget(budget.New("product", budget.Unlimited)) // the product reserves for it
	given := constructorSettings(unlimited, MaxRightColumns(max(width, 1)))
	if given.gram = width == 0; x.CSR != nil {
		return buildCSR(ctx, given, x.CSR)
	}
	return buildDense(ctx, given, x.Dense)
}

// Weighted implements [product.Chain].
func (op *operator[T]) Weighted(ctx context.Context, dst, v blas.Matrix[T], w []T) error {
	r := request[T]{rewrite: keepRows, dst: dst, v: v}
	if w != nil {
		r.rewrite, r.perRow = weighRows, column(w)
	}
	return op.run(ctx, &r, nil)
}

// DropPanels implements [product.Chain].
func (op *operator[T]) DropPanels(ctx context.Context) error {
	h := op.holding
	h.changing.Lock()
	defer h.changing.Unlock()
	next := *h.terms.Load()
	next.isLean = true
	return h.change(ctx, next, moveBlocks)
}

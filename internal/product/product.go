// Package product is the engine behind mmchain's Product, PlanProduct and Evaluate. It asks package plan for the order of a
// chain, and walks the tree that results, within a limit on memory.
package product

import (
	"context"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/account"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

// Job is a product to be planned or computed.
type Job[T blas.Float] struct {
	Operands    []Operand[T]
	MemoryLimit int64
	Budget      *budget.Budget // or nil
	DenseResult bool
	Prepare     Prepare[T]
}

// Prepare returns an operator for a dense or sparse x, and a V of so many columns. A width of zero plans for its Gram matrix.
type Prepare[T blas.Float] func(ctx context.Context, x *Operand[T], width int) (Chain[T], error)

// Chain is an operator, for a [plan.OnePass] or [plan.Gram] step. It reserves nothing itself.
type Chain[T blas.Float] interface {
	Plan() plan.Plan
	// Weighted sets dst = Xᵀ·diag(w)·X·V. A nil w is the identity.
	Weighted(ctx context.Context, dst, v blas.Matrix[T], w []T) error
	Gram(ctx context.Context, dst blas.Matrix[T], w []T) error
	// DropPanels takes out of the plan the memory that only adds speed.
	DropPanels(ctx context.Context) error
	Close() error
}

// Result is dense unless Sparse is set.
type Result[T blas.Float] struct {
	Dense  blas.Matrix[T]
	Sparse *sparse.CSR[T]
}

// Compute plans the product, and evaluates that tree.
func Compute[T blas.Float](ctx context.Context, j *Job[T]) (Result[T], error) {
	tree, err := Order(ctx, j)
	if err != nil {
		return Result[T]{}, err
	}
	result, err := evaluate(ctx, &tree, j)
	if j.Budget == nil && account.IsRefusal(err) {
		// The order may have counted on memory that running jobs then kept. A smaller one may fit in what is left.
		if smaller, orderErr := Order(ctx, j); orderErr == nil && smaller.PeakBytes < tree.PeakBytes {
			return evaluate(ctx, &smaller, j)
		}
	}
	return result, err
}

// Evaluate checks that a tree suits the operands, and follows it.
func Evaluate[T blas.Float](ctx context.Context, tree *plan.Tree, j *Job[T]) (Result[T], error) {
	factors, err := factorsOf(j.Operands)
	if err == nil {
		err = checkTree(tree, factors)
	}
	if err != nil {
		return Result[T]{}, err
	}
	return evaluate(ctx, tree, j)
}

// most returns the memory that the product can count on, if it would like to have need.
func (j *Job[T]) most(need int64) int64 {
	a := account.Brief(j.Budget)
	return min(j.MemoryLimit, a.Attainable(min(need, j.MemoryLimit)))
}

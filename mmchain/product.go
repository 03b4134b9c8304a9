package mmchain

import (
	"context"
	"fmt"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/compiled"
	"github.com/ballast/ballast/internal/product"
	"github.com/ballast/ballast/mmchain/plan"
)

// Result is a product, in new memory. It is dense if any operand is or with [DenseResult], and then Sparse is nil.
type Result[T blas.Float] struct {
	Dense  blas.Matrix[T]
	Sparse *sparse.CSR[T]
}

// Product multiplies the operands, in the cheapest order that fits in memory. It is [PlanProduct] and then [Evaluate].
// Its options are [MemoryLimit], [Budget] and [DenseResult]. Without a Budget it reserves from the default root, and waits
// only for other products and passes that are running.
//
// If no order fits by the estimates, the smallest is tried, unless its sizes are certain. If it, or any sparse
// intermediate, turns out too large once it is counted, the error is a [*plan.NoFitError].
// Operands that do not meet give [ErrShape], with the names of the two, and so do more than 1,000 operands.
// A sparse operand whose structure is found to have changed gives [sparse.ErrMalformed].
func Product[T blas.Float](ctx context.Context, operands []Operand[T], options ...Option) (_ Result[T], err error) {
	defer nameError(&err)
	s, err := productSettings(options)
	if err != nil {
		return Result[T]{}, err
	}
	return compiled.For[T, productRoutines[T]](&productTables).product(ctx, factorsOf(operands), s)
}

// PlanProduct returns the order that [Product] would take, and computes nothing. Its peak may exceed the limit if that
// is only an estimate.
func PlanProduct[T blas.Float](operands []Operand[T], options ...Option) (_ plan.Tree, err error) {
	defer nameError(&err)
	s, err := productSettings(options)
	if err != nil {
		return plan.Tree{}, err
	}
	return compiled.For[T, productRoutines[T]](&productTables).plan(factorsOf(operands), s)
}

// Evaluate multiplies the operands in a tree's order, and gives the layout of its root. They must have the shapes and
// layouts of the tree's factors, but may have other entries. Each step is held to the limits by its real size.
// The options are [MemoryLimit] and [Budget].
func Evaluate[T blas.Float](ctx context.Context, tree plan.Tree, operands []Operand[T], options ...Option) (_ Result[T], err error) {
	defer nameError(&err)
	s, err := productSettings(options)
	if err != nil {
		return Result[T]{}, err
	}
	if s.denseResult && tree.Root.Layout != plan.Dense {
		return Result[T]{}, fmt.Errorf("%w: DenseResult, but the tree was planned without it", ErrOption)
	}
	return compiled.For[T, productRoutines[T]](&productTables).evaluate(ctx, tree, factorsOf(operands), s)
}

func factorsOf[T blas.Float](operands []Operand[T]) []product.Operand[T] {
	factors := make([]product.Operand[T], len(operands))
	for i := range operands {
		factors[i] = operands[i].factor
	}
	return factors
}

func newJob[T blas.Float](operands []product.Operand[T], s *settings) product.Job[T] {
	return product.Job[T]{Operands: operands, MemoryLimit: s.memoryLimit, Budget: s.budget, DenseResult: s.denseResult, Prepare: prepareChain[T]}
}

func productSettings(options []Option) (settings, error) {
	s, others := defaultSettings(), defaultSettings()
	s.apply(options)
	if others.memoryLimit, others.budget = s.memoryLimit, s.budget; s.sizing != others.sizing || s.construction != others.construction || s.progress != nil {
		return s, fmt.Errorf("%w: a product takes only MemoryLimit, Budget and DenseResult", ErrOption)
	}
	return s, s.err
}

package mmchain

import (
	"context"
	"fmt"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/compiled"
	"github.com/ballast/ballast/internal/stack"
	"github.com/ballast/ballast/mmchain/plan"
)

// Result is a product, in new memory. It is dense if any operand is or with [DenseResult], and then Sparse is nil.
type Result[T blas.Float] struct {
	Dense  blas.Matrix[T]
	Sparse *sparse.CSR[T]
}

// Product multiplies the operands, in the cheapest order that fits in memory. It is [PlanProduct] and then [Evaluate].
// Its options are [MemoryLimit], [Budget] and [DenseResult]. Without either limit, it may take what an operator may.
//
// If no order fits by the estimates, the smallest is tried, unless its sizes are certain. If it, or any sparse
// intermediate, turns out too large once it is counted, the error is a [*plan.NoFitError].
// Operands that do not meet give [ErrShape], with the names of the two.
// A sparse operand whose structure is found to have changed gives [sparse.ErrMalformed].
func Product[T blas.Float](ctx context.Context, operands []Operand[T], options ...Option) (_ Result[T], err error) {
	defer nameError(&err)
	s, err := productSettings(options)
	if err != nil {
		return Result[T]{}, err
	}
	return compiled.For[T, productRoutines[T]](&productTables).product(ctx, operands, s)
}

func planAndEvaluate[T blas.Float](ctx context.Context, operands []Operand[T], s settings) (Result[T], error) {
	if err := ctx.Err(); err != nil {
		return Result[T]{}, err
	}
	tree, err := order(operands, &s)
	if err != nil {
		return Result[T]{}, err
	}
	return evaluate(ctx, &tree, operands, &s)
}

// PlanProduct returns the order that [Product] would take, and computes nothing. Its peak may exceed the limit if that
// is only an estimate.
func PlanProduct[T blas.Float](operands []Operand[T], options ...Option) (_ plan.Tree, err error) {
	defer nameError(&err)
	s, err := productSettings(options)
	if err != nil {
		return plan.Tree{}, err
	}
	// The list may stay on the caller's stack. What it points to may not: the tree keeps the names.
	for i := range operands {
		stack.Escape(operands[i])
	}
	return compiled.For[T, productRoutines[T]](&productTables).plan(stack.HideSlice(operands), s)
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
	return compiled.For[T, productRoutines[T]](&productTables).evaluate(ctx, tree, operands, s)
}

func checkAndEvaluate[T blas.Float](ctx context.Context, tree plan.Tree, operands []Operand[T], s settings) (Result[T], error) {
	if s.denseResult && tree.Root.Layout != plan.Dense {
		return Result[T]{}, fmt.Errorf("%w: DenseResult, but the tree was planned without it", ErrOption)
	}
	factors, err := factorsOf(operands)
	if err == nil {
		err = checkTree(&tree, factors)
	}
	if err != nil {
		return Result[T]{}, err
	}
	return evaluate(ctx, &tree, operands, &s)
}

func productSettings(options []Option) (settings, error) {
	s, others := defaultSettings(), defaultSettings()
	s.apply(options)
	if others.memoryLimit, others.budget = s.memoryLimit, s.budget; s.sizing != others.sizing || s.construction != others.construction || s.progress != nil {
		return s, fmt.Errorf("%w: a product takes only MemoryLimit, Budget and DenseResult", ErrOption)
	}
	return s, s.err
}

// productLimit returns the most memory that a product may take. Measuring the default budget takes microseconds, so a
// product whose need is within unreservedBytes skips that, and gets unreservedBytes as its limit.
func (s *settings) productLimit(need int64) int64 {
	switch {
	case s.budget != nil:
		return min(s.memoryLimit, s.budget.Ceiling())
	case need <= unreservedBytes:
		return min(s.memoryLimit, unreservedBytes)
	}
	return min(s.memoryLimit, defaultShare())
}

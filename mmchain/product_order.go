package mmchain

import (
	"errors"
	"fmt"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/mmchain/plan"
)

// order plans a product from its operands' shapes. If counting the entries of each sparse row and column could change
// the plan, and the counts fit in memory, it plans again with them.
func order[T blas.Float](operands []Operand[T], s *settings) (plan.Tree, error) {
	factors, err := factorsOf(operands)
	if err != nil {
		return plan.Tree{}, err
	}
	registry.Get() // selecting reads BALLAST_THREADS
	chain := plan.Chain{Factors: factors, Element: shapeOf[T](0, 0, 0).Element, DenseResult: s.denseResult, Memory: plan.Unlimited, Threads: pool.Threads()}
	tree, err := plan.Order(chain)
	if errors.Is(err, plan.ErrInvalid) {
		return tree, fmt.Errorf("%w: %w", ErrShape, err)
	}
	if chain.Memory = s.productLimit(tree.PeakBytes); err != nil || tree.PeakBytes > chain.Memory {
		chain.Memory = s.productLimit(plan.Unlimited)
		tree, err = plan.Order(chain)
	}
	bytes, nanos := countingCost(factors)
	if bytes == 0 || err == nil && !multipliesSparse(&tree.Root) && tree.Cost*1e9 < 10*nanos {
		return tree, err
	}
	if chain.Memory = s.productLimit(plan.Unlimited); bytes > chain.Memory {
		return tree, err
	}
	if err := addCounts(factors, operands); err != nil {
		return plan.Tree{}, err
	}
	tree, err = plan.Order(chain)
	if errors.Is(err, plan.ErrInvalid) { // the shapes were valid, so it is the counts that are impossible
		return tree, fmt.Errorf("%w: an operand changed after NewCSR: %w", sparse.ErrMalformed, err)
	}
	if noFit, ok := errors.AsType[*plan.NoFitError](err); ok && noFit.LeastMemory > 0 {
		chain.Memory = noFit.LeastMemory
		if smallest, err := plan.Order(chain); err == nil && mayYetFit(&smallest.Root, noFit.Limit) {
			return smallest, nil
		}
	}
	return tree, err
}

// countingCost returns the memory and time that those counts take. It is zero unless two sparse factors are multiplied
// together, since only the size of such a product has to be estimated.
func countingCost(factors []plan.Factor) (bytes int64, nanos float64) {
	previous, meet := plan.Dense, false
	for i, f := range factors {
		if f.Layout == plan.CSR && f.Matrix == i+1 {
			bytes, nanos = footprint.Sum(bytes, 4*(f.Rows+f.Cols)), nanos+float64(f.NonZeros+2*(f.Rows+f.Cols))
		}
		if f.Layout != plan.Diagonal {
			previous, meet = f.Layout, meet || previous == plan.CSR && f.Layout == plan.CSR
		}
	}
	if !meet {
		return 0, 0
	}
	return bytes, nanos
}

func multipliesSparse(s *plan.Step) bool { return hasStep(s, isSparseProduct) }

// mayYetFit reports whether some step's size is only an estimate, and no dense step is too large by itself.
func mayYetFit(root *plan.Step, limit int64) bool {
	return hasStep(root, func(s *plan.Step) bool { return s.Layout == plan.CSR && isSparseProduct(s) }) &&
		!hasStep(root, func(s *plan.Step) bool {
			return s.Layout == plan.Dense && s.Operation != plan.Given && footprint.Sum(s.Bytes, s.Workspace) > limit
		})
}

func isSparseProduct(s *plan.Step) bool {
	return len(s.Inputs) == 2 && s.Inputs[0].Layout == plan.CSR && s.Inputs[1].Layout == plan.CSR
}

func hasStep(s *plan.Step, wanted func(*plan.Step) bool) bool {
	for i := range s.Inputs {
		if hasStep(&s.Inputs[i], wanted) {
			return true
		}
	}
	return wanted(s)
}

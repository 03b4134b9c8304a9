package product

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/account"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/operand"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/mmchain/plan"
)

// MostOperands bounds a chain that has to be planned. The search takes time in the cube of their number.
const MostOperands = 1000

// cellBytes bounds the search's memory for each run of operands. Under a limit it keeps several ways to each.
const cellBytes, limitedCellBytes = 384, 2048

// Order plans a product from its operands' shapes. If counting the entries of each sparse row and column could change
// the plan, and the counts fit in memory, it plans again with them.
func Order[T blas.Float](ctx context.Context, j *Job[T]) (plan.Tree, error) {
	if n := len(j.Operands); n > MostOperands {
		return plan.Tree{}, fmt.Errorf("%w: a product has at most %d operands, and this has %d; multiply it in parts", operand.ErrShape, MostOperands, n)
	}
	factors, err := factorsOf(j.Operands)
	if err != nil {
		return plan.Tree{}, err
	}
	// Planning is no part of the product's own limit or budget, but it does take the process's memory.
	planning := account.Brief(nil)
	defer planning.Close()
	search := func(chain *plan.Chain, counts int64) (plan.Tree, error) {
		n, perCell := int64(len(factors)), int64(cellBytes)
		if chain.Memory != plan.Unlimited {
			perCell = limitedCellBytes
		}
		if need := counts + n*(n+1)/2*perCell; need > planning.Held() {
			if err := planning.Await(ctx, need); err != nil {
				return plan.Tree{}, fmt.Errorf("planning: %w", err)
			}
		}
		return plan.OrderContext(ctx, *chain)
	}
	registry.Get() // selecting reads BALLAST_THREADS
	chain := plan.Chain{Factors: factors, Element: operand.Element[T](), DenseResult: j.DenseResult, Threads: pool.Threads()}
	// The fastest order shows how much memory is worth asking about.
	bestThatFits := func(counts int64) (plan.Tree, error) {
		chain.Memory = plan.Unlimited
		tree, err := search(&chain, counts)
		if err != nil {
			return tree, err
		}
		if chain.Memory = j.most(tree.PeakBytes); tree.PeakBytes > chain.Memory {
			return search(&chain, counts)
		}
		return tree, nil
	}
	tree, err := bestThatFits(0)
	if errors.Is(err, plan.ErrInvalid) {
		return tree, fmt.Errorf("%w: %w", operand.ErrShape, err)
	}
	bytes, nanos := countingCost(factors)
	// Counting is not worth a tenth of a product whose sizes are all known. Nor is it worth twice any other, as when a large
	// operand is hardly touched.
	worth := 0.5
	if !multipliesSparse(&tree.Root) {
		worth = 10
	}
	if bytes == 0 || err == nil && tree.Cost*1e9 < worth*nanos {
		return tree, err
	}
	if ctx.Err() != nil || bytes > j.most(bytes) || planning.Await(ctx, planning.Held()+bytes) != nil {
		return tree, cmp.Or(ctx.Err(), err)
	}
	if err := addCounts(factors, j.Operands); err != nil {
		return plan.Tree{}, err
	}
	tree, err = bestThatFits(bytes)
	if errors.Is(err, plan.ErrInvalid) { // the shapes were valid, so it is the counts that are impossible
		return tree, fmt.Errorf("%w: an operand changed after NewCSR: %w", sparse.ErrMalformed, err)
	}
	if noFit, ok := errors.AsType[*plan.NoFitError](err); ok && noFit.LeastMemory > 0 && !account.IsRefusal(err) {
		chain.Memory = noFit.LeastMemory
		if smallest, err := search(&chain, bytes); err == nil && mayYetFit(&smallest.Root, noFit.Limit) {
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

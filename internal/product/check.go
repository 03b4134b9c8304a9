package product

import (
	"fmt"

	"github.com/ballast/ballast/internal/operand"
	"github.com/ballast/ballast/mmchain/plan"
)

// checkTree reports whether a tree, which may come from anywhere, computes the product of these factors.
func checkTree(t *plan.Tree, factors []plan.Factor) error {
	if len(factors) != len(t.Factors) || len(factors) == 0 {
		return fmt.Errorf("%w: the tree is for %d operands, but there are %d", operand.ErrShape, len(t.Factors), len(factors))
	}
	describe := func(f plan.Factor) string {
		return fmt.Sprintf("%s %d×%d%s", f.Layout, f.Rows, f.Cols, map[bool]string{true: ", transposed"}[f.Transposed])
	}
	for i, f := range factors {
		if g := t.Factors[i]; f.Layout != g.Layout || f.Rows != g.Rows || f.Cols != g.Cols || f.Transposed != g.Transposed && f.Layout != plan.Diagonal {
			return fmt.Errorf("%w: %s is %s, but the tree has %s", operand.ErrShape, t.Name(&plan.Step{From: i, To: i + 1}), describe(f), describe(g))
		}
	}
	if _, err := plan.EstimateNonZeros(factors...); err != nil {
		return fmt.Errorf("%w: %w", operand.ErrShape, err)
	}
	if t.Root.Operation == plan.Given || t.Root.Layout == plan.Diagonal {
		return fmt.Errorf("%w: the tree does not make a new dense or sparse matrix", operand.ErrShape)
	}
	return checkStep(t, &t.Root, 0, len(factors), factors)
}

func checkStep(t *plan.Tree, s *plan.Step, from, to int, factors []plan.Factor) error {
	if s.From != from || s.To != to || from >= to || to > len(factors) || !isPossible(s, factors[from:to]) {
		return fmt.Errorf("%w: the tree's step %q for %s does not suit these operands", operand.ErrShape, string(s.Operation), t.Name(s))
	}
	if s.Operation == plan.OnePass {
		from = s.Inputs[0].From
	}
	for i := range s.Inputs {
		end := to
		if i < len(s.Inputs)-1 {
			end = s.Inputs[i].To
		}
		if err := checkStep(t, &s.Inputs[i], from, end, factors); err != nil {
			return err
		}
		from = end
	}
	return nil
}

// isPossible looks at one step, and the layouts of its inputs.
func isPossible(s *plan.Step, own []plan.Factor) bool {
	x, inputs := own[0], s.Inputs
	isTranspose := func(f plan.Factor) bool { return f.Matrix == x.Matrix && f.Transposed != x.Transposed }
	switch s.Operation {
	case plan.Given:
		return len(inputs) == 0 && len(own) == 1 && s.Layout == x.Layout
	case plan.Gram:
		isSyrk := len(own) == 2 && x.Layout == plan.Dense
		isSandwich := x.Transposed && (len(own) == 2 || len(own) == 3 && own[1].Layout == plan.Diagonal)
		return len(inputs) == 0 && s.Layout == plan.Dense && (isSyrk || isSandwich) && isTranspose(own[len(own)-1])
	case plan.Copy:
		return len(inputs) == 1 && (s.Layout == plan.Dense || s.Layout == plan.CSR && inputs[0].Layout != plan.Dense)
	case plan.OnePass:
		if len(inputs) != 1 || len(own) < 3 || s.Layout != plan.Dense || inputs[0].Layout != plan.Dense || !x.Transposed {
			return false
		}
		sandwich := inputs[0].From - s.From
		return (sandwich == 2 || sandwich == 3 && len(own) > 3 && own[1].Layout == plan.Diagonal) && isTranspose(own[sandwich-1]) &&
			(inputs[0].Operation != plan.Given || !own[sandwich].Transposed)
	case plan.Multiply:
		if len(inputs) != 2 {
			return false
		}
		a, b := inputs[0].Layout, inputs[1].Layout
		switch {
		case a == plan.Diagonal:
			return s.Layout == b
		case b == plan.Diagonal:
			return s.Layout == a
		}
		return s.Layout == plan.Dense || s.Layout == plan.CSR && a == plan.CSR && b == plan.CSR
	}
	return false
}

package mmchain

import (
	"cmp"
	"context"
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/mmchain/plan"
)

// fromMatrix returns an operator for an X that the caller holds. With the Packed option, it copies X into packed blocks.
// Otherwise it reserves the most memory that the planner says X can need, and then calls index, which must set the
// operator's source and layout.
func fromMatrix[T blas.Float](ctx context.Context, s settings, problem plan.Problem,
	cut cutter[T], sumStride func(int) int, index func(*operator[T]) error,
) (*operator[T], error) {
	if err := cmp.Or(s.checkShape(problem.X, s.team == nil), s.checkColumns(int(problem.X.Cols)), ctx.Err()); err != nil {
		return nil, err
	}
	if s.packed {
		return pack(ctx, s, problem, cut)
	}
	if s.maxBlockRows < math.MaxInt {
		problem.MaxBlockRows = s.maxBlockRows
	}
	op := &operator[T]{rows: int(problem.X.Rows), cols: int(problem.X.Cols), sumStride: sumStride, cutBorrowed: cut, settings: s}
	h, first := newHolding(&s, problem, nil)
	op.holding = h
	return op.construct(ctx, func() (t terms, err error) {
		if err := h.change(ctx, first, mayWait); err != nil {
			return t, err
		}
		if err := index(op); err != nil {
			return t, err
		}
		t = *h.terms.Load()
		c := &t.problem.Census
		c.Layout, c.Blocks, c.BlockRows = problem.Source, int64(len(op.layout.blocks)-1), int64(op.layout.maxBlockRows)
		c.Matrix, err = plan.SizeOf(problem.X, problem.Source, plan.ObjectCosts{})
		return t, err
	})
}

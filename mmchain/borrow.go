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
	if err := cmp.Or(s.checkColumns(int(problem.X.Cols)), ctx.Err()); err != nil {
		return nil, err
	}
	if s.packed {
		return pack(ctx, s, problem, cut)
	}
	if s.maxBlockRows < math.MaxInt {
		problem.MaxBlockRows = s.maxBlockRows
	}
	op := &operator[T]{rows: int(problem.X.Rows), cols: int(problem.X.Cols), sumStride: sumStride, cutBorrowed: cut, settings: s}
	op.account = newAccount(&s, problem)
	return op.construct(func() (err error) {
		if err := op.place(ctx, true, &unwatched); err != nil {
			return err
		}
		if err := index(op); err != nil {
			return err
		}
		c := &op.account.problem.Census
		c.Layout, c.Blocks, c.BlockRows = problem.Source, int64(len(op.layout.blocks)-1), int64(op.layout.maxBlockRows)
		c.Matrix, err = plan.SizeOf(problem.X, problem.Source, plan.ObjectCosts{})
		c.ResidentBytes = c.Matrix.Total()
		return err
	})
}

package product

import (
	"errors"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/operand"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/mmchain/plan"
)

// These are the steps in which an operand meets its own transpose.

// syrk: v = x·xᵀ, for a dense x that may be transposed.
func (e *evaluation[T]) syrk(v *value[T], x *Operand[T], isResult bool) error {
	n, _ := x.dims()
	if err := e.makeDense(v, n, n, isResult); err != nil {
		return err
	}
	if err := multiplyDense(e.ctx, x, new(x.T()), v.Dense, true); err != nil {
		return err
	}
	dense.MirrorUpper(registry.Kernels[T](), n, v.Dense.Data, v.Dense.Stride)
	return nil
}

// gram: v = Xᵀ·X or Xᵀ·D·X.
func (e *evaluation[T]) gram(v *value[T], s *plan.Step, isResult bool) error {
	n, _ := e.operands[s.From].dims()
	if err := e.makeDense(v, n, n, isResult); err != nil || n == 0 {
		return err
	}
	return e.operate(s.From, s.To, 0, func(chain Chain[T], w []T) error { return chain.Gram(e.ctx, v.Dense, w) })
}

// onePass: v = Xᵀ·X·right or Xᵀ·D·X·right.
func (e *evaluation[T]) onePass(v *value[T], s *plan.Step, right blas.Matrix[T], isResult bool) error {
	if err := e.makeDense(v, right.Rows, right.Cols, isResult); err != nil || operand.IsEmpty(right) {
		return err
	}
	return e.operate(s.From, s.Inputs[0].From, right.Cols, func(chain Chain[T], w []T) error { return chain.Weighted(e.ctx, v.Dense, right, w) })
}

// operate makes one pass over the X of the operands from ≤ i < to, which are Xᵀ·X or Xᵀ·D·X. w is D's diagonal, or nil.
func (e *evaluation[T]) operate(from, to, width int, pass func(chain Chain[T], w []T) error) error {
	x, index := &e.operands[from], int64(0)
	if rows, _ := x.heldDims(); x.Layout == plan.CSR {
		index = footprint.Product(int64(rows), footprint.RowIndexBytes)
	}
	var w []T
	if to == from+3 {
		w = e.operands[from+1].Dense.Data
	}
	return e.working(index, func() (err error) {
		chain, err := e.prepare(e.ctx, x, width)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, chain.Close()) }()
		need := func() int64 {
			p := chain.Plan()
			return max(0, p.PeakBytes-p.SourceBytes-p.Memory.ColumnVectors-index)
		}
		if chain.Plan().Problem.Census.PanelBytes > 0 && !e.hasFree(need()) {
			if err := chain.DropPanels(e.ctx); err != nil {
				return err
			}
		}
		return e.working(need(), func() error { return pass(chain, w) })
	})
}

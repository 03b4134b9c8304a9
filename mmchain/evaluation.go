package mmchain

import (
	"context"
	"errors"
	"fmt"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/mmchain/plan"
)

// pooledBytes is the most in a dense intermediate that is borrowed. A larger one is mapped, and unmapped after its use.
const pooledBytes = 1 << 20

// evaluation walks a tree that suits its operands.
type evaluation[T blas.Float] struct {
	allowance
	ctx      context.Context
	tree     *plan.Tree
	operands []Operand[T]
}

// value is an operand, or a matrix that a step has made. Only an operand can be transposed.
type value[T blas.Float] struct {
	Operand[T]
	made     bool
	bytes    int64
	borrowed bool
	block    *memory.Block
}

func evaluate[T blas.Float](ctx context.Context, tree *plan.Tree, operands []Operand[T], s *settings) (Result[T], error) {
	peak := tree.PeakBytes
	if limit := s.productLimit(peak); peak > limit && mayYetFit(&tree.Root, limit) {
		peak = limit
	}
	granted, err := newAllowance(ctx, s, peak)
	if err != nil {
		return Result[T]{}, err
	}
	e := evaluation[T]{granted, ctx, tree, operands}
	defer e.close()
	v, err := e.step(&tree.Root, true)
	return Result[T]{Dense: v.dense, Sparse: v.csr}, err
}

// step computes its inputs, and frees them once it has used them. If isResult is set, its matrix goes to the caller.
func (e *evaluation[T]) step(s *plan.Step, isResult bool) (v value[T], err error) {
	if s.Operation == plan.Given {
		return value[T]{Operand: e.operands[s.From]}, nil
	}
	var inputs [2]value[T]
	defer func() { err = errors.Join(err, e.free(&inputs[0]), e.free(&inputs[1])) }()
	scaled := scaledInput(s)
	for turn := range s.Inputs {
		i := turn
		if s.RightFirst {
			i = len(s.Inputs) - 1 - turn
		}
		if inputs[i], err = e.step(&s.Inputs[i], isResult && i == scaled); err != nil {
			return v, err
		}
	}
	if err := e.ctx.Err(); err != nil {
		return v, err
	}
	if err := e.compute(&v, s, &inputs, isResult); err != nil {
		return value[T]{}, errors.Join(fmt.Errorf("%s: %w", e.tree.Name(s), err), e.free(&v))
	}
	return v, nil
}

// compute makes v from a step's inputs.
func (e *evaluation[T]) compute(v *value[T], s *plan.Step, inputs *[2]value[T], isResult bool) (err error) {
	defer blameChange(e.operands, &err)
	switch scaled := scaledInput(s); {
	case s.Operation == plan.Gram:
		return e.gram(v, &e.operands[s.From], isResult)
	case s.Operation == plan.OnePass:
		return e.onePass(v, s, inputs[0].dense, isResult)
	case s.Operation == plan.Copy:
		return e.copy(v, &inputs[0].Operand, s.Layout, isResult)
	case scaled >= 0:
		return e.scale(v, &inputs[scaled], inputs[1-scaled].dense.Data, scaled == 1, isResult)
	default:
		return e.multiply(v, &inputs[0].Operand, &inputs[1].Operand, s, isResult)
	}
}

// scaledInput is for a step that multiplies by a diagonal. It returns the index of the input that is scaled, or −1 for
// any other step.
func scaledInput(s *plan.Step) int {
	switch {
	case s.Operation != plan.Multiply:
		return -1
	case s.Inputs[0].Layout == plan.Diagonal && (s.Inputs[1].Layout != plan.Diagonal || s.Inputs[1].Operation != plan.Given):
		return 1
	case s.Inputs[1].Layout == plan.Diagonal:
		return 0
	}
	return -1
}

// makeDense gives v a compact matrix, whose elements are unspecified.
func (e *evaluation[T]) makeDense(v *value[T], rows, cols int, isResult bool) (err error) {
	bytes := footprint.DenseBytes(int64(rows), int64(cols), e.size())
	if err := e.take(bytes); err != nil {
		return err
	}
	v.layout, v.made, v.bytes, v.dense = plan.Dense, true, bytes, blas.Matrix[T]{Rows: rows, Cols: cols, Stride: max(cols, 1)}
	switch {
	case isResult || bytes == 0:
		v.dense.Data = memory.Make[T](rows * cols)
	case bytes <= pooledBytes:
		v.dense.Data, v.borrowed = scratch.Get[T](rows*cols), true
	default:
		if v.block, err = memory.NewBlock(int(bytes)); err == nil {
			v.dense.Data = memory.As[T](v.block.Bytes)
		}
	}
	return err
}

func (*evaluation[T]) size() int64 { return int64(scalar.Size[T]()) }

func (e *evaluation[T]) free(v *value[T]) (err error) {
	switch {
	case v.block != nil:
		e.live, err = e.live-v.bytes, v.block.Free()
	case v.borrowed:
		e.live -= v.bytes
		scratch.Put(v.dense.Data)
	default:
		e.drop(v.bytes)
	}
	*v = value[T]{}
	return err
}

// working calls run, and counts so many bytes of workspace against the limit meanwhile.
func (e *evaluation[T]) working(bytes int64, run func() error) error {
	if err := e.take(bytes); err != nil {
		return err
	}
	defer e.drop(bytes)
	return run()
}

package product

import (
	"context"
	"errors"
	"fmt"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/account"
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
	tally
	tree     *plan.Tree
	operands []Operand[T]
	prepare  Prepare[T]
}

// value is an operand, or a matrix that a step has made. Only an operand can be transposed.
type value[T blas.Float] struct {
	Operand[T]
	made     bool
	bytes    int64
	borrowed bool
	block    *memory.Block
}

// evaluate waits for the tree's peak, and walks it.
//
// A sparse step may turn out to need more. A product that holds memory cannot wait for more, since two could wait for each
// other. With a Budget that is an error. Without one, it drops its work, waits for the larger amount, and starts again.
func evaluate[T blas.Float](ctx context.Context, tree *plan.Tree, j *Job[T]) (Result[T], error) {
	peak := max(tree.PeakBytes, 0)
	switch most := j.most(peak); {
	case peak <= most:
	case !mayYetFit(&tree.Root, most):
		return Result[T]{}, &plan.NoFitError{Limit: most, LeastMemory: peak}
	case j.Budget != nil:
		peak = most
	default: // to take all that there is would push out every block, for the sake of an estimate
		peak = 0
	}
	e := evaluation[T]{tree: tree, operands: j.Operands, prepare: j.Prepare}
	e.ctx, e.account, e.limit = ctx, account.Brief(j.Budget), j.MemoryLimit
	defer e.account.Close()
	for {
		if err := e.account.Await(ctx, peak); err != nil {
			return Result[T]{}, err
		}
		v, err := e.step(&tree.Root, true)
		if j.Budget != nil || !account.IsRefusal(err) || e.refused <= peak {
			return Result[T]{Dense: v.Dense, Sparse: v.CSR}, err
		}
		peak, e.live, e.garbage = e.refused, 0, 0
	}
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
	case s.Operation == plan.Gram && s.To == s.From+2 && e.operands[s.From].Layout == plan.Dense:
		return e.syrk(v, &e.operands[s.From], isResult)
	case s.Operation == plan.Gram:
		return e.gram(v, s, isResult)
	case s.Operation == plan.OnePass:
		return e.onePass(v, s, inputs[0].Dense, isResult)
	case s.Operation == plan.Copy:
		return e.copy(v, &inputs[0].Operand, s.Layout, isResult)
	case scaled >= 0:
		return e.scale(v, &inputs[scaled], inputs[1-scaled].Dense.Data, scaled == 1, isResult)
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
	v.Layout, v.made, v.bytes, v.Dense = plan.Dense, true, bytes, blas.Matrix[T]{Rows: rows, Cols: cols, Stride: max(cols, 1)}
	switch {
	case isResult || bytes == 0:
		v.Dense.Data = memory.Make[T](rows * cols)
	case bytes <= pooledBytes:
		v.Dense.Data, v.borrowed = scratch.Get[T](rows*cols), true
	default:
		if v.block, err = memory.NewBlock(int(bytes)); err == nil {
			v.Dense.Data = memory.As[T](v.block.Bytes)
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
		scratch.Put(v.Dense.Data)
	default:
		e.drop(v.bytes)
	}
	*v = value[T]{}
	return err
}

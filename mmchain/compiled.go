package mmchain

import (
	"context"
	"iter"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/compiled"
	"github.com/ballast/ballast/internal/product"
	"github.com/ballast/ballast/mmchain/plan"
)

// A user's package compiles again all the generic code that it can reach, as package compiled explains. So the exported
// functions reach their implementations only through the tables below, and an Operator through its engine.
//
// To mention a generic type is to compile all its methods. That is why there are several tables: a user of dense
// matrices reaches no sparse type. It is also why the larger helpers of Adapter are functions.
//
// Options are applied before a table is called, which lets them stay on the caller's stack.

// engine is what an Operator needs of an operator. Operator documents the methods.
type engine[T blas.Float] interface {
	Dims() (rows, cols int)
	Close() error

	Xv(ctx context.Context, dst, v []T) error
	Xtu(ctx context.Context, dst, u []T) error
	XV(ctx context.Context, dst, v blas.Matrix[T]) error
	XtU(ctx context.Context, dst, u blas.Matrix[T]) error
	Gram(ctx context.Context, dst blas.Matrix[T], w []T) error
	chain(ctx context.Context, name string, r rewrite, dst, v, perRow []T) error
	Apply(ctx context.Context, dst, v blas.Matrix[T], sums []float64, f func(int, blas.Matrix[T], []float64) error) error
	SquaredXtU(ctx context.Context, dst, u blas.Matrix[T]) error

	Plan() plan.Plan
	Replan(ctx context.Context, options ...Option) error

	Save(ctx context.Context, path string, vectors map[string][]T) error
	VectorNames() []string
	ReadVector(ctx context.Context, dst []T, name string) error
}

// expose turns a constructor's result into the exported type.
func expose[T blas.Float](op *operator[T], err error) (*Operator[T], error) {
	if err != nil {
		return nil, err
	}
	return &Operator[T]{engine: op}, nil
}

var (
	operatorTables = compiled.Tables{newOperatorRoutines[float32](), newOperatorRoutines[float64]()}
	csrTables      = compiled.Tables{newCSRRoutines[float32](), newCSRRoutines[float64]()}
	rowTables      = compiled.Tables{newRowRoutines[float32](), newRowRoutines[float64]()}
	productTables  = compiled.Tables{newProductRoutines[float32](), newProductRoutines[float64]()}
)

// operatorRoutines are those that mention no sparse type.
type operatorRoutines[T blas.Float] struct {
	fromDense func(context.Context, settings, blas.Matrix[T]) (*Operator[T], error)
	open      func(ctx context.Context, s settings, path string) (*Operator[T], error)
	mulVecTo  func(a *Adapter[T], dst *mat.VecDense, trans bool, x mat.Vector)
}

func newOperatorRoutines[T blas.Float]() *operatorRoutines[T] {
	return &operatorRoutines[T]{
		fromDense: func(ctx context.Context, s settings, x blas.Matrix[T]) (*Operator[T], error) {
			return expose(buildDense(ctx, s, x))
		},
		open: func(ctx context.Context, s settings, path string) (*Operator[T], error) {
			return expose(buildFromFile[T](ctx, s, path))
		},
		mulVecTo: mulVecTo[T],
	}
}

type csrRoutines[T blas.Float] struct {
	fromCSR func(context.Context, settings, *sparse.CSR[T]) (*Operator[T], error)
}

func newCSRRoutines[T blas.Float]() *csrRoutines[T] {
	return &csrRoutines[T]{
		fromCSR: func(ctx context.Context, s settings, x *sparse.CSR[T]) (*Operator[T], error) {
			return expose(buildCSR(ctx, s, x))
		},
	}
}

type rowRoutines[T blas.Float] struct {
	fromRows func(context.Context, settings, iter.Seq2[sparse.Vector[T], error]) (*Operator[T], error)
}

func newRowRoutines[T blas.Float]() *rowRoutines[T] {
	return &rowRoutines[T]{
		fromRows: func(ctx context.Context, s settings, rows iter.Seq2[sparse.Vector[T], error]) (*Operator[T], error) {
			return expose(buildFromRows(ctx, s, rows))
		},
	}
}

type productRoutines[T blas.Float] struct {
	product  func(context.Context, []product.Operand[T], settings) (Result[T], error)
	plan     func([]product.Operand[T], settings) (plan.Tree, error)
	evaluate func(context.Context, plan.Tree, []product.Operand[T], settings) (Result[T], error)
}

func newProductRoutines[T blas.Float]() *productRoutines[T] {
	return &productRoutines[T]{
		product: func(ctx context.Context, operands []product.Operand[T], s settings) (Result[T], error) {
			result, err := product.Compute(ctx, new(newJob(operands, &s)))
			return Result[T](result), err
		},
		plan: func(operands []product.Operand[T], s settings) (plan.Tree, error) {
			return product.Order(context.Background(), new(newJob(operands, &s)))
		},
		evaluate: func(ctx context.Context, tree plan.Tree, operands []product.Operand[T], s settings) (Result[T], error) {
			result, err := product.Evaluate(ctx, &tree, new(newJob(operands, &s)))
			return Result[T](result), err
		},
	}
}

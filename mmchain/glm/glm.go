// Package glm fits generalised linear models on any mmchain operator: in memory, from disk or across ranks, in float64 and float32.
//
// [Fit] minimises
//
//	Σᵢ wᵢ·loss(xᵢ·W + b, yᵢ) + (λ/2)·‖W‖²
//
// over the coefficients W and an intercept b, which is not penalised. A [Model] then predicts, and saves and loads as JSON.
// A fit has the same bits on any number of threads, in memory or from disk.
package glm

import (
	"context"
	"errors"
	"fmt"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/compiled"
	"github.com/ballast/ballast/internal/krylov"
	"github.com/ballast/ballast/mmchain"
)

// Family is the kind of a model: what its labels are, and its loss for a score z.
type Family string

// The families.
const (
	// Gaussian is least squares, or ridge regression, with the loss ½(z − y)².
	Gaussian Family = "gaussian"
	// Logistic has two classes, and z is the log-odds of the greater label. Given more, Fit fits a Multinomial model instead.
	Logistic Family = "logistic"
	// Multinomial has a score for each class, whose softmax is their probabilities. The loss is −log of the true class's.
	Multinomial Family = "multinomial"
	// Poisson is for counts or rates y ≥ 0, with the mean eᶻ. The loss is half the deviance: eᶻ − y − y·(z − log y).
	Poisson Family = "poisson"
)

func (f Family) classifies() bool { return f == Logistic || f == Multinomial }

func (f Family) check() error {
	if !f.classifies() && f != Gaussian && f != Poisson {
		return fmt.Errorf("the family %q is unknown", string(f))
	}
	return nil
}

// The errors, beside those of the operator and of the context. A mistake in a size matches mmchain.ErrShape, and one in an
// option mmchain.ErrOption.
var (
	// ErrNotConverged means that the fit reached a cap, or could not meet its tolerance. It is package solve's too.
	ErrNotConverged = krylov.ErrNotConverged
	// ErrSeparable means that some W classifies every row correctly, so that without a penalty no W is best.
	// It also matches ErrNotConverged.
	ErrSeparable = fmt.Errorf("%w: the classes are separable, so with no penalty the objective only tends to 0", ErrNotConverged)
	// ErrNotFinite means that an input has a NaN or an infinity, or that its squares overflow or underflow. It is package solve's too.
	ErrNotFinite = krylov.ErrNotFinite
	// ErrLabels means that the labels or their weights do not suit the family, as when there is only one class.
	ErrLabels = krylov.ErrLabels
	// ErrModel means that a model's fields disagree, or that a file does not hold one that this version can read.
	ErrModel = errors.New("bad model")
)

// Options are those of [Fit]. The zero value has no penalty and no intercept.
type Options[T blas.Float] struct {
	// Lambda is the penalty's λ. The loss is a sum and not a mean, so scikit-learn's C is 1/λ.
	Lambda    float64
	Intercept bool
	// Weights has a w ≥ 0 for each of this rank's rows. Nil means ones. A weight of 2 is the same as the row given twice.
	Weights []T

	// Tolerance is the most by which the objective may exceed its minimum, relative to it. Zero means 1e-12 in float64 and
	// 1e-8 in float32, or as near to that as rounding allows.
	Tolerance float64
	// MaxSteps caps the Newton steps, and MaxProducts the passes that multiply by the Hessian, in all steps together.
	// Zero means 100 steps, and 20,000 products. A negative number means none.
	MaxSteps, MaxProducts int
	// Progress, unless it is nil, is told of the start and of each step.
	Progress func(Report)
}

// Report is how a fit did.
type Report struct {
	// Passes counts all those over X, of which Products multiply by the Hessian.
	Steps, Passes, Products int
	// Objective and the length of its Gradient are computed at the model itself.
	Objective, Gradient float64
}

// Fit returns the model for the labels y, which has one for each of this rank's rows. A classifier's labels may be any two
// numbers, or any integers. On several ranks, all make the same call and get the same model.
//
// It takes Newton steps. For few columns they come from the Gram matrix, and otherwise from conjugate gradients. Its vectors
// count in the operator's plan while it runs, for which blocks may go to disk.
//
// With an error that matches [ErrNotConverged] it still returns the best model so far.
func Fit[T blas.Float](ctx context.Context, x *mmchain.Operator[T], y []T, family Family, o Options[T]) (*Model[T], Report, error) {
	return routinesFor[T]().fit(ctx, x, y, family, o)
}

// routines keep the engines out of users' builds, as package compiled explains.
type routines[T blas.Float] struct {
	fit           func(context.Context, *mmchain.Operator[T], []T, Family, Options[T]) (*Model[T], Report, error)
	predict       func(ctx context.Context, m *Model[T], dst []T, x *mmchain.Operator[T]) error
	probabilities func(ctx context.Context, m *Model[T], dst blas.Matrix[T], x *mmchain.Operator[T]) error
	predictRow    func(m *Model[T], columns []int32, values []T) (T, error)
	score         func(ctx context.Context, m *Model[T], x *mmchain.Operator[T], y []T) (Score, error)
	encode        func(*Model[T]) ([]byte, error)
	decode        func(*Model[T], []byte) error
	save          func(m *Model[T], path string) error
	load          func(path string) (*Model[T], error)
}

func newRoutines[T blas.Float]() *routines[T] {
	return &routines[T]{fit[T], predict[T], probabilities[T], predictRow[T], score[T], encode[T], decode[T], save[T], load[T]}
}

var tables compiled.Tables

// The routines mention Model, whose methods mention the tables, so these cannot be filled where they are declared.
func init() { tables = compiled.Tables{newRoutines[float32](), newRoutines[float64]()} }

func routinesFor[T blas.Float]() *routines[T] { return compiled.For[T, routines[T]](&tables) }

func nameError(err *error) {
	if *err != nil {
		*err = fmt.Errorf("glm: %w", *err)
	}
}

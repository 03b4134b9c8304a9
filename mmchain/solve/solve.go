// Package solve has iterative solvers and truncated decompositions, in float64 and float32.
//
//   - [CG] solves a symmetric positive definite system.
//   - [LSMR] solves a damped least-squares problem.
//   - [SVD] finds the leading singular values and vectors, or principal components.
//   - [Largest] and [Smallest] find some eigenvalues of a symmetric matrix, with their vectors.
//
// They take an mmchain operator, so they run unchanged in memory, from disk and across ranks. Their vectors count in its plan
// while they run, for which blocks may go to disk, and they may make calls wider than its MaxRightColumns. On several ranks, all
// make the same call and get the same answer. A result has the same bits on any number of threads, in memory or from disk.
//
// Each checks its answer with a fresh product before it reports success. After [ErrNotConverged] the outputs hold the best so far.
package solve

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/krylov"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/mmchain"
)

// The errors, beside those of the operator and of the context. A mistake in a size matches mmchain.ErrShape, and one in an
// option mmchain.ErrOption.
var (
	// ErrNotConverged means that the solver reached MaxSteps, or could make no more progress.
	ErrNotConverged = krylov.ErrNotConverged
	// ErrNotFinite means that an input has a NaN or an infinity, or that its squares overflow or underflow.
	ErrNotFinite = krylov.ErrNotFinite
	// ErrNotPositiveDefinite means that CG met a direction in which the matrix, or the preconditioner, is not positive.
	ErrNotPositiveDefinite = errors.New("not positive definite")
	// ErrNotSymmetric means that the eigensolver's products could not be those of a symmetric matrix.
	ErrNotSymmetric = errors.New("not symmetric")
)

// Options are those of every solver. The zero value suits most problems.
type Options struct {
	// Tolerance is relative, and each solver says to what. Zero means 1e-10 in float64 and 1e-5 in float32, or as near to that as
	// rounding allows.
	Tolerance float64
	// MaxSteps caps the steps, each of which is one pass over the matrix. Zero means 10,000.
	MaxSteps int
	// Progress, unless it is nil, is told of each step, with an estimate of the residual.
	Progress func(Report)
	// Seed chooses the random vectors that SVD, Largest and Smallest start from.
	Seed uint64
}

// Report is how a solver did.
type Report struct {
	// Passes counts all the products with the matrix: the Steps, and those that prepare and check.
	Steps, Passes int
	// Residual is the true one, relative as the solver says.
	Residual float64
}

const defaultSteps = 10_000

// effort is one solve's options and its report.
type effort struct {
	Options
	Report
	// isLenient says that no tolerance was given, so a residual that is down to rounding errors will do.
	isLenient bool
	epsilon   float64
}

func newEffort[T blas.Float](o Options) (*effort, error) {
	e := &effort{Options: o, isLenient: o.Tolerance == 0, epsilon: scalar.Epsilon[T]()}
	e.Tolerance, e.MaxSteps = cmp.Or(o.Tolerance, 1e-10), cmp.Or(o.MaxSteps, defaultSteps)
	if e.isLenient && scalar.IsSingle[T]() {
		e.Tolerance = 1e-5
	}
	switch {
	case !(e.Tolerance > 0 && e.Tolerance < 1):
		return e, fmt.Errorf("%w: Tolerance is %v, but must be from 0 up to 1", mmchain.ErrOption, o.Tolerance)
	case e.MaxSteps < 0:
		return e, fmt.Errorf("%w: MaxSteps is %d", mmchain.ErrOption, o.MaxSteps)
	}
	return e, nil
}

// step counts one, and tells of its estimated residual.
func (e *effort) step(residual float64) {
	e.Steps, e.Passes = e.Steps+1, e.Passes+1
	if e.Progress != nil {
		e.Progress(Report{e.Steps, e.Passes, residual})
	}
}

// allowed returns the residual that will do, given the size that the tolerance is relative to, and that of rounding errors.
func (e *effort) allowed(size, rounded float64) float64 {
	if e.isLenient {
		const roundings = 16
		return max(e.Tolerance*size, roundings*e.epsilon*rounded)
	}
	return float64(e.Tolerance * size)
}

func (e *effort) failure() error {
	if e.Steps >= e.MaxSteps {
		return fmt.Errorf("%w: the residual is %.1e after %d steps, the most allowed", ErrNotConverged, e.Residual, e.Steps)
	}
	return fmt.Errorf("%w: the residual stays at %.1e after %d steps, so rounding does not allow a tolerance of %.1e",
		ErrNotConverged, e.Residual, e.Steps, e.Tolerance)
}

func nameError(err *error) {
	if *err != nil {
		*err = fmt.Errorf("solve: %w", *err)
	}
}

// checkVector is for an operand that has an element for each of the matrix's rows or columns.
func checkVector[T blas.Float](name string, x []T, length int, of string) error {
	if len(x) != length {
		return fmt.Errorf("%w: %s has %d elements, but the matrix has %d %s", mmchain.ErrShape, name, len(x), length, of)
	}
	for i, value := range x {
		if !scalar.IsFinite(value) {
			return fmt.Errorf("%w: %s[%d] is %v", ErrNotFinite, name, i, value)
		}
	}
	return nil
}

func checkPenalty(name string, value float64) error {
	if !(value >= 0) || math.IsInf(value, 1) {
		return fmt.Errorf("%w: %s is %v, but must be finite and at least 0", mmchain.ErrOption, name, value)
	}
	return nil
}

// ratio returns a/b, and zero if a is.
func ratio(a, b float64) float64 {
	if a == 0 {
		return 0
	}
	return a / b
}

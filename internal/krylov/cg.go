// Package krylov has what packages solve and glm share: conjugate gradients, a diagonal preconditioner, and their errors.
package krylov

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/inside"
	"github.com/ballast/ballast/internal/scalar"
)

// The errors that packages solve and glm export, and that package mpi carries between ranks.
var (
	ErrNotConverged = errors.New("not converged")
	ErrNotFinite    = errors.New("not finite")
	ErrLabels       = errors.New("bad labels")
)

// ErrOverflow is the ErrNotFinite of a sum.
var ErrOverflow = fmt.Errorf("%w: the data has a NaN or an infinity, or the arithmetic overflowed", ErrNotFinite)

// ErrUnderflow is the ErrNotFinite of data whose squares are lost.
var ErrUnderflow = fmt.Errorf("%w: the data is so near zero that its squares underflow; scale it", ErrNotFinite)

// LeastSquare returns the least sum of squares that underflow in T leaves accurate.
func LeastSquare[T blas.Float]() float64 { return scalar.LeastNormal[T]() / scalar.Epsilon[T]() }

// CG improves x towards A⁻¹b by preconditioned conjugate gradients, for a symmetric A that is positive semi-definite.
type CG[T blas.Float] struct {
	// Multiply sets dst = A·v. Precondition sets dst = M⁻¹·r, for a positive definite M that is like A.
	Multiply     func(ctx context.Context, dst, v []T) error
	Precondition func(ctx context.Context, dst, r []T) error
	// IsLevel, unless it is nil, reports whether the slope along a direction could be only rounding errors in b. A step that
	// followed those would be huge where A is singular, so the run ends instead.
	IsLevel func(direction []T, slope float64) bool

	// Residual is b − A·x, which the caller sets before Run. Run keeps it by a recurrence, which drifts from the true one.
	Residual           []T
	direction, product []T
}

// CGBytes returns the workspace of a CG with n unknowns.
func CGBytes[T blas.Float](n int) int64 { return 3 * min(inside.Bytes[T](n), math.MaxInt64/4) }

// Allocate takes the vectors.
func (c *CG[T]) Allocate(work *inside.Workspace, n int) {
	c.Residual, c.direction, c.product = inside.Take[T](work, n), inside.Take[T](work, n), inside.Take[T](work, n)
}

// State is how far a Run has come.
type State struct {
	Products int
	// Scaled is √(rᵀM⁻¹r), and Decrease how far ½xᵀAx − bᵀx has fallen.
	Scaled, Decrease float64
	// Largest is the greatest pᵀAp/pᵀp so far, which is a lower bound on ‖A‖.
	Largest float64
	// IsFlat says that the run ended on a direction whose curvature was not positive.
	IsFlat bool
	// IsLevel says that it ended because CG.IsLevel said so.
	IsLevel bool
}

// Run takes steps until enough reports true, or A turns out not to be positive definite.
func (c *CG[T]) Run(ctx context.Context, x []T, enough func(State) bool) (state State, err error) {
	clear(c.direction)
	for previous := math.Inf(1); ; state.Products++ {
		scaled := c.product
		if err := c.Precondition(ctx, scaled, c.Residual); err != nil {
			return state, err
		}
		squared := Dot(c.Residual, scaled)
		if !scalar.IsFinite(squared) {
			return state, ErrOverflow
		}
		if state.Scaled = math.Sqrt(max(squared, 0)); enough(state) {
			return state, nil
		}
		if state.IsFlat = squared <= 0; state.IsFlat {
			return state, nil
		}
		blas.Scal(T(squared/previous), c.direction)
		blas.Axpy(1, scaled, c.direction)
		if state.IsLevel = c.IsLevel != nil && c.IsLevel(c.direction, squared); state.IsLevel {
			return state, nil
		}
		if err := c.Multiply(ctx, c.product, c.direction); err != nil {
			return state, err
		}
		curvature := Dot(c.direction, c.product)
		if !scalar.IsFinite(curvature) {
			return state, ErrOverflow
		}
		if state.IsFlat = curvature <= 0; state.IsFlat {
			state.Products++
			return state, nil
		}
		length := squared / curvature
		blas.Axpy(T(length), c.direction, x)
		blas.Axpy(T(-length), c.product, c.Residual)
		state.Decrease += float64(float64(length*squared) / 2)
		state.Largest, previous = max(state.Largest, curvature/Dot(c.direction, c.direction)), squared
	}
}

// Dot returns xᵀy, summed in float64.
func Dot[T blas.Float](x, y []T) float64 {
	if narrow, ok := any(x).([]float32); ok {
		return blas.Implementation{}.Dsdot(len(x), narrow, 1, any(y).([]float32), 1)
	}
	return float64(blas.Dot(x, y))
}

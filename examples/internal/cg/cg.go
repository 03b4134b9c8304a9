// Package cg solves (H + λI)x = b by conjugate gradients with a Jacobi preconditioner, for a positive semi-definite H.
package cg

import (
	"context"
	"errors"
	"math"

	"github.com/ballast/ballast/blas"
)

// ErrOverflow means that a sum was not finite.
var ErrOverflow = errors.New("the arithmetic overflowed: scale the data down, or lower -lambda")

// System gives the matrix H by its products and its diagonal.
type System struct {
	// Multiply sets dst = Hv.
	Multiply func(ctx context.Context, dst, v []float64) error
	// Diagonal sets dst to H's diagonal, or to something near it.
	Diagonal func(ctx context.Context, dst []float64) error
}

// Solver keeps the vectors for systems of one size.
type Solver struct {
	System
	lambda                                float64
	residual, direction, product, inverse []float64
}

// New returns a solver for so many unknowns.
func New(size int, h System, lambda float64) *Solver {
	vector := func() []float64 { return make([]float64, size) }
	return &Solver{h, lambda, vector(), vector(), vector(), vector()}
}

// State is how far a solution has come.
type State struct {
	Products int
	Residual float64 // ‖b − Ax‖, for A = H + λI
	scaled   float64 // the residual in the preconditioner's norm
	Decrease float64 // in ½xᵀAx − bᵀx, from x = 0
	Solved   bool
}

// IsNoise reports whether the residual is down to the rounding errors in the gradient of a loss of the given size.
// Further steps would follow those errors, and on a singular system diverge.
func (s State) IsNoise(loss float64) bool { return s.scaled <= 1e-13*math.Sqrt(loss) }

// Solve improves x from zero until enough says so, for at most so many products.
// Even if that does not solve the system, bᵀx ≥ 0, so that −x is a descent direction when b is a gradient.
func (s *Solver) Solve(ctx context.Context, x, b []float64, mostProducts int, enough func(State) bool) (state State, err error) {
	if err := s.invertDiagonal(ctx); err != nil {
		return state, err
	}
	clear(x)
	clear(s.direction)
	copy(s.residual, b)
	for previous := math.Inf(1); ; state.Products++ {
		scaled := s.product
		for i, r := range s.residual {
			scaled[i] = s.inverse[i] * r
		}
		squared := blas.Dot(s.residual, scaled)
		state.Residual, state.scaled = blas.Nrm2(s.residual), math.Sqrt(squared)
		if state.Solved = enough(state); state.Solved || state.Products == mostProducts {
			return state, nil
		}
		blas.Scal(squared/previous, s.direction)
		blas.Axpy(1, scaled, s.direction)
		if err := s.Multiply(ctx, s.product, s.direction); err != nil {
			return state, err
		}
		blas.Axpy(s.lambda, s.direction, s.product)
		curvature := blas.Dot(s.direction, s.product)
		if !isFinite(curvature) {
			return state, ErrOverflow
		}
		if curvature <= 0 {
			return state, nil
		}
		length := squared / curvature
		blas.Axpy(length, s.direction, x)
		blas.Axpy(-length, s.product, s.residual)
		state.Decrease += length * squared / 2
		previous = squared
	}
}

// invertDiagonal computes the preconditioner, the inverse of the diagonal of H + λI. An unknown that the system does
// not involve gets 0, and so stays at zero.
func (s *Solver) invertDiagonal(ctx context.Context) error {
	if err := s.Diagonal(ctx, s.inverse); err != nil {
		return err
	}
	for i, d := range s.inverse {
		if d += s.lambda; !isFinite(d) {
			return ErrOverflow
		}
		if s.inverse[i] = 1 / d; d == 0 {
			s.inverse[i] = 0
		}
	}
	return nil
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

package main

import (
	"context"
	"log"
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/examples/internal/cg"
)

const (
	tolerance          = 1e-13 // relative error in the objective at which to stop: 12 digits are printed
	sufficientDecrease = 1e-4  // Armijo's rule: a step must achieve this share of the decrease that the slope predicts
	maxHalvings        = 50
	maxProducts        = 1000 // bounds the passes spent on one ill-conditioned system
	// Each Newton system is solved to a relative residual between these two.
	loosestResidual, tightestResidual = 0.1, 1e-6
)

// smoothLoss is a convex function with two derivatives. The Hessian is that at the weights last given to loss.
type smoothLoss interface {
	size() int
	loss(ctx context.Context, gradient, weights []float64) (float64, error)
	hessianTimes(ctx context.Context, dst, v []float64) error
	hessianDiagonal(ctx context.Context, dst []float64) error
}

// newton minimises f(w) = loss(w) + (λ/2)‖w‖².
type newton struct {
	model                          smoothLoss
	lambda                         float64
	objective                      float64
	weights, gradient, step, trial []float64
}

// minimise takes at most maxSteps truncated Newton steps from zero, and returns the weights and f there.
func minimise(ctx context.Context, model smoothLoss, lambda float64, maxSteps int, progress *log.Logger) (weights []float64, objective float64, err error) {
	vector := func() []float64 { return make([]float64, model.size()) }
	n := newton{model: model, lambda: lambda, weights: vector(), gradient: vector(), step: vector(), trial: vector()}
	outcome, err := n.iterate(ctx, maxSteps, progress)
	if err != nil {
		return nil, 0, err
	}
	progress.Print(outcome)
	return n.weights, n.objective, nil
}

// iterate runs until it has a reason to stop, which it returns in words.
func (n *newton) iterate(ctx context.Context, maxSteps int, progress *log.Logger) (outcome string, err error) {
	const (
		converged = "converged"
		separable = "stopped: the classes are separable, so with -lambda 0 the objective only tends to 0"
		capped    = "not converged: reached the limit set by -iterations"
		stalled   = "not converged: no further progress; features of similar scale or a larger -lambda would help"
	)
	if n.objective, err = n.evaluate(ctx, n.weights); err != nil {
		return "", err
	}
	firstObjective, firstNorm := n.objective, blas.Nrm2(n.gradient)
	progress.Printf("step %3d  objective %-#17.12g  gradient %.2e", 0, n.objective, firstNorm)

	solver := cg.New(len(n.weights), cg.System{Multiply: n.model.hessianTimes, Diagonal: n.model.hessianDiagonal}, n.lambda)
	for steps, norm := 0, firstNorm; ; steps++ {
		// f is λ-strongly convex, so f − min f ≤ ‖∇f‖²/2λ.
		enough := math.Sqrt(2 * tolerance * n.objective * n.lambda)
		switch {
		case norm <= enough:
			return converged, nil
		case n.lambda == 0 && n.objective <= tolerance*firstObjective:
			return separable, nil
		case steps == maxSteps:
			return capped, nil
		}

		// Tightening the residual as the gradient falls makes convergence superlinear.
		residual := norm * min(loosestResidual, max(tightestResidual, math.Sqrt(norm/firstNorm)))
		system, err := solver.Solve(ctx, n.step, n.gradient, maxProducts, func(s cg.State) bool {
			return s.Residual <= max(residual, enough/2) || s.IsNoise(n.objective)
		})
		if err != nil {
			return "", err
		}
		// gᵀH⁻¹g/2 estimates f − min f, also where λ is too small for the bound above to be reached.
		decrement := blas.Dot(n.gradient, n.step)
		if system.Solved && decrement/2 <= tolerance*n.objective {
			return converged, nil
		}
		length, err := n.searchLine(ctx, decrement)
		if err != nil {
			return "", err
		}
		if length == 0 {
			return stalled, nil
		}
		norm = blas.Nrm2(n.gradient)
		progress.Printf("step %3d  objective %-#17.12g  gradient %.2e  Hessian products %3d  length %g",
			steps+1, n.objective, norm, system.Products, length)
	}
}

// searchLine moves the weights by −length·step, for the first length of 1, ½, ¼, ... that lowers f enough.
// If none does, it returns 0 and only the weights and the objective remain valid.
func (n *newton) searchLine(ctx context.Context, decrement float64) (length float64, err error) {
	for halvings := range maxHalvings {
		length = math.Ldexp(1, -halvings)
		copy(n.trial, n.weights)
		blas.Axpy(-length, n.step, n.trial)
		objective, err := n.evaluate(ctx, n.trial)
		if err != nil {
			return 0, err
		}
		if n.objective-objective > sufficientDecrease*length*decrement {
			n.weights, n.trial, n.objective = n.trial, n.weights, objective
			return length, nil
		}
	}
	return 0, nil
}

// evaluate returns f at the given weights and sets the gradient.
func (n *newton) evaluate(ctx context.Context, weights []float64) (float64, error) {
	loss, err := n.model.loss(ctx, n.gradient, weights)
	blas.Axpy(n.lambda, weights, n.gradient)
	return loss + n.lambda/2*blas.Dot(weights, weights), err
}

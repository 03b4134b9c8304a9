package glm

import (
	"context"
	"fmt"
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/krylov"
	"github.com/ballast/ballast/internal/scalar"
)

// newton minimises an objective. It says that it has converged only on one of these grounds:
//
//   - The penalty bounds the gap to the minimum by the gradient.
//   - A least-squares fit is exact, as far as rounding allows.
//   - A Gram matrix that can be inverted accurately gives a Newton step that would gain too little.
//   - Conjugate gradients do, and what they have left of the gradient is bounded likewise, or is only rounding errors.
//
// A step that merely gains little is no such ground: nearly dependent columns hide a long, flat valley from a rough solution.
type newton[T blas.Float] struct {
	*sketch[T]
	cg      krylov.CG[T]
	options *Options[T]

	at, gradient, step, trial []T
	here                      point
	firstValue, firstGradient float64
	// The Hessian products that the last step took, and what it expected to gain.
	lastProducts int
	lastGain     float64
}

// The tolerance of a fit that was given none.
const tolerance64, tolerance32 = 1e-12, 1e-8

func (f *newton[T]) minimise(ctx context.Context) (err error) {
	if f.here, err = f.evaluate(ctx, f.gradient, f.at); err != nil {
		return err
	}
	f.firstValue, f.lastGain = f.here.value, math.Inf(1)
	for ; ; f.report.Steps++ {
		f.report.Objective, f.report.Gradient = max(f.here.value, 0), blas.Nrm2(f.gradient)
		if !scalar.IsFinite(f.here.value + f.report.Gradient) {
			return krylov.ErrOverflow
		}
		if f.options.Progress != nil {
			f.options.Progress(f.report)
		}
		switch {
		case f.report.Steps > 0 && f.gapBound(f.gradient, &f.here) <= f.target(0):
			return f.checkRounding()
		case f.report.Steps > 0 && f.family == Gaussian && f.here.value <= f.target(0): // no sum of squares is negative
			return f.checkRounding()
		case f.lambda == 0 && f.family.classifies() && f.here.value <= f.tolerance()*f.firstValue:
			return ErrSeparable
		}
		if isDone, err := f.advance(ctx); isDone || err != nil {
			return err
		}
	}
}

// advance takes one step, unless it finds that none is needed.
func (f *newton[T]) advance(ctx context.Context) (isDone bool, err error) {
	for {
		gain, isCertain, err := f.direction(ctx)
		switch {
		case err != nil:
			return false, err
		case isCertain:
			return true, f.checkRounding()
		case f.report.Steps >= f.options.MaxSteps:
			return false, fmt.Errorf("%w: reached the limit of %d steps", ErrNotConverged, f.report.Steps)
		case f.report.Products >= f.options.MaxProducts && gain == 0:
			return false, fmt.Errorf("%w: reached the limit of %d Hessian products", ErrNotConverged, f.report.Products)
		}
		// A sample that no longer gives quick progress has missed something.
		const earlySteps, quick = 6, 0.1
		if f.oneIn > 1 && f.isSound && f.report.Steps >= earlySteps && gain > quick*f.lastGain {
			f.oneIn = max(f.oneIn/sampleGrowth, 1)
		}
		moved, err := f.searchLine(ctx, gain)
		if moved || err != nil {
			f.lastGain = gain
			return false, err
		}
	}
}

// sampleGrowth is by how much a sample grows when it turns out too small.
const sampleGrowth = 8

func (f *newton[T]) tolerance() float64 {
	switch {
	case f.options.Tolerance > 0:
		return f.options.Tolerance
	case scalar.IsSingle[T]():
		return tolerance32
	}
	return tolerance64
}

// target returns the gap to the minimum that will do, once the objective has fallen by so much. It is at least what rounding the
// coefficients themselves costs.
func (f *newton[T]) target(decrease float64) float64 {
	gap := float64(f.tolerance() * max(f.here.value-decrease, f.tolerance()*f.here.value, 0))
	if f.report.Steps > 0 { // the rounding of a large first intercept is no reason to fit nothing
		gap += f.roundingCost(f.at)
	}
	if f.family == Poisson { // whose mean is rounded even where its score is zero
		gap += float64(squaredRounding[T]() * f.total)
	}
	return gap
}

// roundingCost returns how far rounding these coefficients may raise the objective, near its minimum.
func (f *newton[T]) roundingCost(at []T) float64 {
	size, _ := f.inUnitsOfColumns(at)
	return float64(squaredRounding[T]() * size)
}

func squaredRounding[T blas.Float]() float64 {
	return float64(16 * scalar.Epsilon[T]() * scalar.Epsilon[T]())
}

// scoreErrors returns how much the rounding of the scores changes the objective. It is large where coefficients cancel.
func (f *newton[T]) scoreErrors() float64 {
	size, _ := f.inUnitsOfColumns(f.at)
	return float64(scalar.Epsilon[T]() * math.Sqrt(f.here.squares/float64(f.k)/f.total) * math.Sqrt(size))
}

// checkRounding refuses a minimum whose value is less accurate than a tolerance that was asked for, or than the square root of
// the default one.
func (f *newton[T]) checkRounding() error {
	const margin, closeFit = 4, 1e-3
	size, errors, allowed := max(f.here.value, closeFit*f.firstValue), f.scoreErrors(), float64(margin*f.options.Tolerance)
	if allowed == 0 {
		// An intercept by itself is as accurate as T allows, however large it is. Only coefficients can cancel.
		copy(f.trial, f.at)
		clear(f.trial[f.n*f.k:])
		errors, allowed = f.roundingCost(f.trial), math.Sqrt(f.tolerance())
	}
	if errors > allowed*size && size > 0 {
		return fmt.Errorf("%w: columns nearly depend on each other or on the intercept, so their coefficients cancel, and the objective is only known to %.0e of itself",
			ErrNotConverged, errors/size)
	}
	return nil
}

// gradientError returns the rounding error in each element of the gradient, in the units of the columns.
func (f *newton[T]) gradientError() float64 {
	// A long sum in float64 loses more than one in T over a block.
	relative := max(16*scalar.Epsilon[T](), (64+float64(float64(f.rows)/64))*scalar.Epsilon[float64]())
	return float64(relative * math.Sqrt(f.here.squares/float64(f.k)/f.total))
}

// isLevel reports whether those errors could explain the slope along a direction.
func (f *newton[T]) isLevel(direction []T, slope float64) bool {
	size, _ := f.inUnitsOfColumns(direction)
	return slope <= f.gradientError()*math.Sqrt(size)
}

// direction sets the step that is to be subtracted, and returns gᵀ·step, which is twice what it should gain.
// isCertain says that the point is close enough to the minimum as it is.
func (f *newton[T]) direction(ctx context.Context) (gain float64, isCertain bool, err error) {
	// A diagonal changes little from step to step, so it is kept while it serves.
	const fewProducts = 4
	if isConstant := f.family == Gaussian; f.total == 0 || !isConstant && (f.gram.Data != nil || f.lastProducts > fewProducts) {
		if err := f.update(ctx, &f.here); err != nil {
			return 0, false, err
		}
		if f.report.Steps == 0 && f.underflows() {
			return 0, false, krylov.ErrUnderflow
		}
	}
	if !f.isSound {
		return f.truncatedStep(ctx)
	}
	err = f.solve(ctx, f.step, f.gradient)
	gain = krylov.Dot(f.gradient, f.step)
	// The Hessian of all rows is at least that of the sample.
	return gain, gain*max(f.magnified, 1) <= f.target(0), err
}

// underflows reports whether the first point has a slope, although its value or that column's curvature is lost.
func (f *newton[T]) underflows() bool {
	for i, slope := range f.gradient[:f.n*f.k] {
		if slope != 0 && (f.squares[i/f.k]+f.lambda < krylov.LeastSquare[T]() || f.family == Gaussian && f.here.value < krylov.LeastSquare[float64]()) {
			return true
		}
	}
	return false
}

// truncatedStep is direction by conjugate gradients. Far from the minimum a rough step does as well as an exact one.
func (f *newton[T]) truncatedStep(ctx context.Context) (gain float64, isCertain bool, err error) {
	const (
		loosest, tightest = 0.25, 1e-6 // residuals, relative to the gradient
		mostProducts      = 1000       // before the Hessian is brought up to date
	)
	target, enough, first := f.target(0), 0.0, 0.0
	_, gradient := f.inUnitsOfColumns(f.gradient)
	if f.firstGradient == 0 {
		f.firstGradient = gradient
	}
	clear(f.step)
	copy(f.cg.Residual, f.gradient)
	state, err := f.cg.Run(ctx, f.step, func(s krylov.State) bool {
		if s.Products == 0 { // tightening the residual as the gradient falls makes convergence superlinear
			first, enough = s.Scaled, float64(s.Scaled*min(loosest, max(tightest, math.Sqrt(math.Sqrt(gradient/f.firstGradient)))))
		}
		isCertain = s.Scaled == 0 || f.gapBound(f.cg.Residual, &f.here) <= f.target(s.Decrease)/2
		isRough := f.family != Gaussian && (s.Scaled <= enough && 2*s.Decrease > target || s.Products >= mostProducts)
		// The factor of a singular Gram matrix magnifies the rounding errors in its null space. So a run that has done nearly all
		// its work ends before it follows those, and the next starts from a fresh gradient.
		isRough = isRough || f.gram.Data != nil && s.Scaled <= math.Sqrt(math.Sqrt(scalar.Epsilon[T]()))*first && 2*s.Decrease > target
		if s.Scaled < scalar.Epsilon[T]()*first && s.Decrease > 0 { // the recurrence has nothing more to tell
			isRough, isCertain = true, true
		}
		return isCertain || isRough || f.report.Products >= f.options.MaxProducts
	})
	f.lastProducts, gain = state.Products, float64(2*state.Decrease)
	if state.IsLevel {
		return gain, gain+float64(state.Scaled*state.Scaled) <= target, err
	}
	return gain, isCertain && gain <= target, err
}

// searchLine moves by the first of the step, half of it, a quarter and so on that lowers the objective enough. It reports false
// if it has instead found the sample too small, and the step must be made again.
func (f *newton[T]) searchLine(ctx context.Context, gain float64) (moved bool, err error) {
	const (
		sufficient   = 1e-4 // Armijo's rule: the share of the decrease that the slope predicts
		mostHalvings = 60
	)
	// Close to the minimum the gradient is a better guide than the objective, whose changes are lost in its rounding.
	rounding := float64(4*f.scoreErrors()) + float64(64*scalar.Epsilon[float64]()*(math.Abs(f.here.value)+math.Abs(f.constant)))
	stalled := fmt.Errorf("%w: no further progress; columns of similar scale, or a larger penalty, would help", ErrNotConverged)
	if !(gain > 0) || gain <= rounding && gain > f.lastGain*0.9 {
		return false, stalled
	}
	for halvings := range mostHalvings {
		length := math.Ldexp(1, -halvings)
		copy(f.trial, f.at)
		blas.Axpy(T(-length), f.step, f.trial)
		there, err := f.evaluate(ctx, f.cg.Residual, f.trial)
		if err != nil {
			return false, err
		}
		if f.here.value-there.value >= float64(sufficient*length*gain)-rounding && scalar.IsFinite(there.squares) {
			f.at, f.trial, f.gradient, f.cg.Residual, f.here = f.trial, f.at, f.cg.Residual, f.gradient, there
			return true, nil
		}
		// A Poisson step often needs halving once or twice. Beyond that, the sample is the likelier cause.
		if f.oneIn > 1 && f.isSound && halvings == 2 {
			f.oneIn = max(f.oneIn/sampleGrowth, 1)
			f.here, err = f.evaluate(ctx, f.gradient, f.at) // for its curvature
			return false, err
		}
	}
	return false, stalled
}

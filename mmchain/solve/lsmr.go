package solve

import (
	"cmp"
	"context"
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/inside"
	"github.com/ballast/ballast/internal/krylov"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/lapack"
	"github.com/ballast/ballast/mmchain"
)

// LSMR sets v to the minimiser of ‖X·v − y‖² + damping²·‖v‖², by Fong and Saunders's method. It starts from zero, and so finds the
// shortest if there are several. Unlike CG on [Normal], it never forms Xᵀ(X·v), so it does not square X's condition number.
// y has an element for each of this rank's rows.
//
// With r = y − X·v, it stops when the gradient Xᵀr − damping²·v is within the tolerance of ‖X‖·‖r‖, or when r is within it of
// ‖y‖. The reported residual is the gradient's length over ‖Xᵀy‖. So a column that is shorter than the tolerance times the longest
// may be ignored: scale such columns first.
func LSMR[T blas.Float](ctx context.Context, v []T, x *mmchain.Operator[T], y []T, damping float64, o Options) (Report, error) {
	return routinesFor[T]().lsmr(ctx, v, x, y, damping, o)
}

// leastSquares is LSMR on the tall matrix A = [X; damping·I], with the right-hand side [y; 0].
type leastSquares[T blas.Float] struct {
	*effort
	x        *mmchain.Operator[T]
	host     inside.Operator[T]
	damping  float64
	solution []T

	// Golub and Kahan's vectors. u and uBelow are the two parts of the left one times beta, and v has length 1.
	u, uBelow, v, nextV []T
	alpha, beta         float64
	h, hBar             []T // the directions in which the solution moves

	normOfA float64 // a lower bound
}

func lsmr[T blas.Float](ctx context.Context, v []T, x *mmchain.Operator[T], y []T, damping float64, o Options) (_ Report, err error) {
	defer nameError(&err)
	host, err := inside.Of[T](x)
	if err != nil {
		return Report{}, err
	}
	rows, n := x.Dims()
	e, mistake := newEffort[T](o)
	if len(v) != n { // its values do not matter
		mistake = checkVector("v", v, n, "columns")
	}
	if err := host.Agree(ctx, cmp.Or(mistake, checkVector("y", y, rows, "rows"), checkApart(v, y), checkPenalty("damping", damping))); err != nil {
		return Report{}, err
	}
	const vectors = 5
	work, err := host.Lease(ctx, inside.Needs{
		Workspace: footprint.Sum(inside.Bytes[T](rows), footprint.Product(vectors, inside.Bytes[T](n))), PerRow: int64(scalar.Size[T]()), Width: 1,
	})
	if err != nil {
		return Report{}, err
	}
	defer work.Close(&err)
	take := func() []T { return inside.Take[T](work, n) }
	l := leastSquares[T]{effort: e, x: x, host: host, damping: damping, solution: v, u: inside.Take[T](work, rows), uBelow: take(), v: take(), nextV: take(), h: take(), hBar: take()}
	clear(v)
	err = l.solve(ctx, y)
	return e.Report, err
}

// solve starts the process from the true residual, which is also its check, and again for as long as that helps.
func (l *leastSquares[T]) solve(ctx context.Context, y []T) error {
	var normOfY, firstGradient float64
	for lastGradient, lastResidual := math.Inf(1), math.Inf(1); ; {
		// A step from the solution itself, with u = y and alpha = beta, leaves u = X·v − y. So the solution must move by −x.
		copy(l.u, y)
		clear(l.uBelow)
		l.alpha, l.beta = 1, 1
		if err := l.extend(ctx, l.solution, false); err != nil {
			return err
		}
		gradient, rounded := float64(l.alpha*l.beta), normOfY+float64(l.normOfA*blas.Nrm2(l.solution))
		if l.Passes++; l.Passes == 1 {
			if err := l.checkRange(ctx, y); err != nil {
				return err
			}
			normOfY, firstGradient = l.beta, gradient
		}
		l.Residual, l.normOfA = ratio(gradient, firstGradient), max(l.normOfA, l.alpha)
		switch {
		case l.beta <= l.allowed(normOfY, rounded) && l.Steps > 0, gradient <= float64(l.normOfA*l.allowed(l.beta, rounded)):
			return nil
		case l.Steps >= l.MaxSteps || gradient > lastGradient/2 && l.beta > lastResidual/2:
			return l.failure()
		}
		lastGradient, lastResidual = gradient, l.beta
		if err := l.iterate(ctx, normOfY, firstGradient); err != nil {
			return err
		}
	}
}

// checkRange follows the first pass, which has found beta = ‖y‖ and alpha = ‖Xᵀy‖/‖y‖.
func (l *leastSquares[T]) checkRange(ctx context.Context, y []T) error {
	least := krylov.LeastSquare[T]()
	if l.beta*l.beta < least {
		magnitudes := []float64{blas.Asum(y)}
		if err := l.host.Sum(ctx, magnitudes); err != nil || magnitudes[0] == 0 {
			return err
		}
		return krylov.ErrUnderflow
	}
	if l.alpha*l.alpha < least {
		return checkRange(ctx, l.x, l.h)
	}
	return nil
}

// extend takes one step of Golub and Kahan's process from the vector v, in one pass: β·u = A·v − α·u, and then
// α·v = Aᵀu − β·v. The last term is left out unless the process continues.
func (l *leastSquares[T]) extend(ctx context.Context, v []T, continues bool) error {
	var squares [1]float64
	factor := T(l.alpha / l.beta)
	err := l.x.Apply(ctx, lapack.Column(l.nextV), lapack.Column(v), squares[:], func(firstRow int, z blas.Matrix[T], sums []float64) error {
		u := l.u[firstRow:][:z.Rows]
		blas.Axpy(-factor, u, z.Data)
		sums[0] += krylov.Dot(z.Data, z.Data)
		copy(u, z.Data)
		return nil
	})
	if err != nil {
		return err
	}
	if l.damping > 0 {
		blas.Scal(-factor, l.uBelow)
		blas.Axpy(T(l.damping), v, l.uBelow)
		blas.Axpy(T(l.damping), l.uBelow, l.nextV)
		squares[0] += krylov.Dot(l.uBelow, l.uBelow)
	}
	if l.alpha, l.beta = 0, math.Sqrt(squares[0]); l.beta > 0 {
		if blas.Scal(T(1/l.beta), l.nextV); continues {
			blas.Axpy(T(-l.beta), v, l.nextV)
		}
		l.alpha = blas.Nrm2(l.nextV)
	}
	if !scalar.IsFinite(l.alpha+l.beta) || !scalar.IsFinite(squares[0]) {
		return krylov.ErrOverflow
	}
	if l.v, l.nextV = l.nextV, l.v; l.alpha > 0 {
		blas.Scal(T(1/l.alpha), l.v)
	}
	return nil
}

// iterate is LSMR proper. Two rotations a step keep the QR factors of the bidiagonal matrix, and of its triangle's transpose.
// The names are the paper's.
func (l *leastSquares[T]) iterate(ctx context.Context, normOfY, firstGradient float64) error {
	alphaBar, zetaBar, rho, rhoBar, cBar, sBar := l.alpha, float64(l.alpha*l.beta), 1.0, 1.0, 1.0, 0.0
	residual := newResidualNorm(l.beta)
	copy(l.h, l.v)
	clear(l.hBar)
	for l.Steps < l.MaxSteps {
		alpha := l.alpha
		if err := l.extend(ctx, l.v, true); err != nil {
			return err
		}
		l.normOfA = max(l.normOfA, scalar.Hypot(alpha, l.beta))
		nextRho := scalar.Hypot(alphaBar, l.beta)
		c, s := alphaBar/nextRho, l.beta/nextRho
		theta, thetaBar := float64(s*l.alpha), float64(sBar*nextRho)
		nextRhoBar := scalar.Hypot(float64(cBar*nextRho), theta)
		cBar, sBar = float64(cBar*nextRho)/nextRhoBar, theta/nextRhoBar
		zeta := float64(cBar * zetaBar)

		blas.Scal(T(-thetaBar/rhoBar*(nextRho/rho)), l.hBar)
		blas.Axpy(1, l.h, l.hBar)
		blas.Axpy(T(-zeta/nextRho/nextRhoBar), l.hBar, l.solution)
		blas.Scal(T(-theta/nextRho), l.h)
		blas.Axpy(1, l.v, l.h)
		alphaBar, zetaBar, rho, rhoBar = float64(c*l.alpha), float64(-sBar*zetaBar), nextRho, nextRhoBar

		// Half the tolerance leaves room for the recurrences' drift.
		gradient, length := math.Abs(zetaBar), residual.next(c, s, thetaBar, rhoBar, zeta)
		if l.step(gradient / firstGradient); gradient <= l.Tolerance/2*l.normOfA*length || length <= l.Tolerance/2*normOfY {
			break
		}
	}
	return nil
}

// residualNorm follows ‖r‖ from step to step, by a third rotation. The names are again the paper's.
type residualNorm struct {
	betaDDot, betaDot, rhoDot, tauTilde, thetaTilde, zeta float64
}

func newResidualNorm(beta float64) residualNorm { return residualNorm{betaDDot: beta, rhoDot: 1} }

// next takes a step's first rotation, and what its second one has made.
func (r *residualNorm) next(c, s, thetaBar, rhoBar, zeta float64) float64 {
	rhoTilde := scalar.Hypot(r.rhoDot, thetaBar)
	cTilde, sTilde := r.rhoDot/rhoTilde, thetaBar/rhoTilde
	r.tauTilde = (r.zeta - float64(r.thetaTilde*r.tauTilde)) / rhoTilde
	r.betaDot = float64(cTilde*c*r.betaDDot) - float64(sTilde*r.betaDot)
	r.betaDDot, r.thetaTilde, r.rhoDot, r.zeta = float64(-s*r.betaDDot), float64(sTilde*rhoBar), float64(cTilde*rhoBar), zeta
	tauDot := (zeta - float64(r.thetaTilde*r.tauTilde)) / r.rhoDot
	return scalar.Hypot(r.betaDot-tauDot, r.betaDDot)
}

package solve

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/inside"
	"github.com/ballast/ballast/internal/krylov"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/lapack"
	"github.com/ballast/ballast/mmchain"
)

// CG solves A·x = b by preconditioned conjugate gradients, for a positive definite A. It starts from the x that it is given,
// which is usually zero. The residual, and the tolerance, are ‖b − A·x‖/‖b‖.
func CG[T blas.Float](ctx context.Context, x []T, a Symmetric[T], b []T, o Options) (Report, error) {
	return routinesFor[T]().cg(ctx, x, a, b, o)
}

func cg[T blas.Float](ctx context.Context, x []T, symmetric Symmetric[T], b []T, o Options) (_ Report, err error) {
	defer nameError(&err)
	e, mistake := newEffort[T](o)
	a, err := symmetric.system.open(ctx, func(n int) error {
		return cmp.Or(mistake, checkVector("x", x, n, "columns"), checkVector("b", b, n, "rows"), checkApart(x, b))
	})
	if err != nil {
		return Report{}, err
	}
	needs := inside.Needs{Workspace: krylov.CGBytes[T](a.n), Width: 1}
	if symmetric.Precondition == nil && a.diagonal != nil {
		needs.Workspace, needs.Sums = footprint.Sum(needs.Workspace, inside.Bytes[float64](2, a.n)), 2*a.n
	}
	work, err := a.lease(ctx, needs)
	if err != nil {
		return Report{}, err
	}
	defer work.Close(&err)
	c := krylov.CG[T]{Precondition: symmetric.Precondition, Multiply: func(ctx context.Context, dst, v []T) error {
		return a.multiply(ctx, lapack.Column(dst), lapack.Column(v))
	}}
	if c.Allocate(work, a.n); c.Precondition == nil {
		if c.Precondition, err = a.jacobi(ctx, work, e); err != nil {
			return e.Report, err
		}
	}
	err = iterateCG(ctx, &c, x, b, e)
	return e.Report, err
}

func checkApart[T blas.Float](output, input []T) error {
	if memory.Intersect(output, input) {
		return fmt.Errorf("%w: the solution and the right-hand side", mmchain.ErrOverlap)
	}
	return nil
}

// jacobi returns the default preconditioner. An unknown whose diagonal is not positive is left unscaled.
func (a *matrix[T]) jacobi(ctx context.Context, work *inside.Workspace, e *effort) (func(context.Context, []T, []T) error, error) {
	if a.diagonal == nil {
		return func(_ context.Context, dst, r []T) error {
			copy(dst, r)
			return nil
		}, nil
	}
	inverse := inside.Take[float64](work, 2*a.n)
	passes, err := a.diagonal(ctx, inverse)
	e.Passes, inverse = e.Passes+passes, inverse[:a.n]
	for i, d := range inverse {
		if !scalar.IsFinite(d) {
			return nil, cmp.Or(err, krylov.ErrOverflow)
		}
		if inverse[i] = 1; d > 0 {
			inverse[i] = 1 / d
		}
	}
	return func(_ context.Context, dst, r []T) error {
		for i, factor := range inverse {
			dst[i] = T(factor * float64(r[i]))
		}
		return nil
	}, err
}

// iterateCG runs until the recurrence says that the residual is small, and then computes it afresh. If that one is larger, it
// starts again from there, for as long as that helps.
func iterateCG[T blas.Float](ctx context.Context, c *krylov.CG[T], x, b []T, e *effort) error {
	size, normOfA := blas.Nrm2(b), 0.0
	if size == 0 {
		clear(x)
		return nil
	}
	if size*size < krylov.LeastSquare[float64]() { // the type of its sums
		return krylov.ErrUnderflow
	}
	for previous := math.Inf(1); ; {
		if clear(c.Residual); blas.Nrm2(x) > 0 {
			if err := c.Multiply(ctx, c.Residual, x); err != nil {
				return err
			}
			e.Passes++
			blas.Scal(-1, c.Residual)
		}
		blas.Axpy(1, b, c.Residual)
		residual := blas.Nrm2(c.Residual)
		switch e.Residual = residual / size; {
		case !scalar.IsFinite(residual):
			return krylov.ErrOverflow
		case residual <= e.Tolerance*size:
			return nil
		case e.Steps >= e.MaxSteps:
			return e.failure()
		case residual > previous/2:
			// The second bound keeps a singular system, whose x grows without limit, from passing as rounding.
			if residual <= min(e.allowed(size, float64(normOfA*blas.Nrm2(x))), math.Sqrt(e.Tolerance)*size) {
				return nil
			}
			return e.failure()
		}
		state, err := c.Run(ctx, x, func(s krylov.State) bool {
			estimate := blas.Nrm2(c.Residual) / size
			if s.Products > 0 {
				e.step(estimate)
			}
			return estimate <= e.Tolerance/2 || e.Steps >= e.MaxSteps
		})
		if err != nil {
			return err
		}
		if previous, normOfA = residual, max(normOfA, state.Largest); state.IsFlat {
			return fmt.Errorf("%w: the matrix or its preconditioner, as step %d shows", ErrNotPositiveDefinite, e.Steps+1)
		}
	}
}

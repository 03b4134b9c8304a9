package glm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/inside"
	"github.com/ballast/ballast/internal/krylov"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/mmchain"
)

func fit[T blas.Float](ctx context.Context, x *mmchain.Operator[T], y []T, family Family, options Options[T]) (_ *Model[T], _ Report, err error) {
	defer nameError(&err)
	o, err := newObjective(ctx, x, y, family, &options)
	if err != nil {
		return nil, Report{}, err
	}
	allRows, entries, _, err := o.host.Whole(ctx)
	if err != nil {
		return nil, Report{}, err
	}
	gram := usesGram(allRows, int64(o.n), entries)
	work, err := o.host.Lease(ctx, o.needs(gram))
	if err != nil {
		if o.family == Multinomial {
			err = fmt.Errorf("with %d classes: %w", o.k, err)
		}
		return nil, Report{}, err
	}
	defer work.Close(&err)
	f := newNewton(o, work, newSketch(o, work, allRows, gram), &options)
	if err := f.start(); err != nil {
		return nil, Report{}, err
	}
	if err = f.minimise(ctx); err != nil && !errors.Is(err, ErrNotConverged) {
		return nil, o.report, err
	}
	w, intercepts := o.split(slices.Clone(f.at))
	m := &Model[T]{Family: o.family, Lambda: o.lambda, Classes: o.classes, Coefficients: w, Intercepts: intercepts}
	return m, o.report, err
}

// newObjective checks the operands, and learns what it needs of all ranks' labels.
func newObjective[T blas.Float](ctx context.Context, x *mmchain.Operator[T], y []T, family Family, options *Options[T]) (*objective[T], error) {
	host, err := inside.Of[T](x)
	if err != nil {
		return nil, err
	}
	o := &objective[T]{labels: labels[T]{family: family, y: y, weights: options.Weights}, x: x, host: host, lambda: options.Lambda, hasIntercept: options.Intercept}
	rows, n := x.Dims()
	if err := host.Agree(ctx, cmp.Or(checkOptions(family, options), o.check(rows))); err != nil {
		return nil, err
	}
	if family.classifies() {
		if err := o.findClasses(ctx, host); err != nil {
			return nil, err
		}
	}
	o.n, o.k = n, o.width()
	o.totals, err = o.sum(ctx, host)
	return o, err
}

// checkOptions also fills in the default caps.
func checkOptions[T blas.Float](family Family, o *Options[T]) error {
	const defaultSteps, defaultProducts = 100, 20_000
	o.MaxSteps, o.MaxProducts = cmp.Or(o.MaxSteps, defaultSteps), cmp.Or(o.MaxProducts, defaultProducts)
	switch err := family.check(); {
	case err != nil:
		return fmt.Errorf("%w: %w", mmchain.ErrOption, err)
	case !(o.Lambda >= 0) || math.IsInf(o.Lambda, 1):
		return fmt.Errorf("%w: Lambda is %v, but must be finite and at least 0", mmchain.ErrOption, o.Lambda)
	case !(o.Tolerance >= 0 && o.Tolerance < 1):
		return fmt.Errorf("%w: Tolerance is %v, but must be from 0 up to 1", mmchain.ErrOption, o.Tolerance)
	}
	return nil
}

// perRow returns how many curvatures and probabilities a row keeps.
func (o *objective[T]) perRow() (curvatures, probabilities int) {
	switch o.family {
	case Gaussian:
		return 0, 0
	case Multinomial:
		return 1, o.k
	default:
		return 1, 0
	}
}

func (o *objective[T]) needs(gram bool) inside.Needs {
	const vectors = 4 + 3 // Newton's, and those of conjugate gradients
	needs, vector := sketchNeeds[T](o.n, o.k, gram), inside.Bytes[T](o.n+1, o.k)
	curvatures, probabilities := o.perRow()
	needs.Workspace = footprint.Sum(needs.Workspace, footprint.Product(vectors, vector),
		inside.Bytes[T](len(o.y), curvatures), inside.Bytes[T](len(o.y), probabilities))
	needs.Heap, needs.PerRow = footprint.Sum(needs.Heap, vector), int64((curvatures+probabilities)*scalar.Size[T]())
	needs.Width, needs.Sums = o.k, max(needs.Sums, sumsPerFit+2*o.k)
	return needs
}

func newNewton[T blas.Float](o *objective[T], work *inside.Workspace, s *sketch[T], options *Options[T]) *newton[T] {
	curvatures, probabilities := o.perRow()
	if o.curvature, o.probabilities = o.weights, inside.Take[T](work, len(o.y)*probabilities); curvatures > 0 {
		o.curvature = inside.Take[T](work, len(o.y))
	}
	take := func() []T { return inside.Take[T](work, o.size()) }
	f := &newton[T]{sketch: s, options: options, at: take(), gradient: take(), step: take(), trial: take()}
	f.cg = krylov.CG[T]{Multiply: o.hessianTimes, Precondition: s.solve, IsLevel: f.isLevel}
	f.cg.Allocate(work, o.size())
	return f
}

// start begins at the best model that has no coefficients.
func (f *newton[T]) start() error {
	if !f.hasIntercept {
		return nil
	}
	best, err := f.nullIntercepts(&f.totals)
	_, intercepts := f.split(f.at)
	for j, intercept := range best {
		intercepts[j] = T(intercept)
	}
	return err
}

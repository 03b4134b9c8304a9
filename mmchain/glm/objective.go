package glm

import (
	"context"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/inside"
	"github.com/ballast/ballast/mmchain"
)

// objective is the function that a fit minimises. Its argument is W by rows, and then the intercepts as one more row, which
// stay zero in a model without them.
type objective[T blas.Float] struct {
	labels[T]
	totals
	x            *mmchain.Operator[T]
	host         inside.Operator[T]
	n, k         int // the rows and the columns of W
	lambda       float64
	hasIntercept bool
	report       Report

	// These are all that the Hessian needs from the last evaluation. A Gaussian's curvature is its weights.
	curvature, probabilities []T
}

// point is what an evaluation finds, beside the gradient.
type point struct {
	value float64
	// squares is the sum of the rows' squared derivatives, and curvatures has each score's total.
	squares    float64
	curvatures []float64
}

func (o *objective[T]) size() int { return (o.n + 1) * o.k }

// split returns the two parts of an argument, or of a gradient.
func (o *objective[T]) split(all []T) (w blas.Matrix[T], intercepts []T) {
	return inside.Compact(o.n, o.k, all), all[o.n*o.k:]
}

// evaluate sets the gradient, in one pass.
func (o *objective[T]) evaluate(ctx context.Context, gradient, at []T) (p point, err error) {
	w, intercepts := o.split(at)
	dst, _ := o.split(gradient)
	sums := make([]float64, sumsPerFit+2*o.k)
	o.report.Passes++
	err = o.x.Apply(ctx, dst, w, sums, func(firstRow int, z blas.Matrix[T], sums []float64) error {
		o.addLosses(firstRow, z, intercepts, o.curvature, o.probabilities, sums)
		return nil
	})
	o.complete(gradient, at, sums[sumsPerFit:][:o.k])
	p = point{sums[sumOfLoss] + o.constant + penalty(o.lambda, w.Data), sums[sumOfSquares], sums[sumsPerFit+o.k:]}
	if o.family == Gaussian {
		p.curvatures[0] = o.mass
	}
	return p, err
}

// penalty returns (λ/2)·‖w‖².
func penalty[T blas.Float](lambda float64, w []T) float64 {
	length := blas.Nrm2(w)
	return float64(lambda / 2 * length * length)
}

// complete adds to a product with Xᵀ the penalty's part, λ·v, and the intercepts' row.
func (o *objective[T]) complete(dst, v []T, ofIntercepts []float64) {
	w, intercepts := o.split(dst)
	blas.Axpy(T(o.lambda), v[:len(w.Data)], w.Data)
	clear(intercepts)
	for j := 0; o.hasIntercept && j < o.k; j++ {
		intercepts[j] = T(ofIntercepts[j])
	}
	o.removeCommon(dst)
}

// removeCommon takes from each row of a softmax's vector its mean over the classes. That is only rounding errors, along which
// the loss is flat, so steps that followed them would grow without limit.
func (o *objective[T]) removeCommon(v []T) {
	for from := 0; o.k > 1 && from < len(v); from += o.k {
		row, sum := v[from:][:o.k], 0.0
		for _, value := range row {
			sum += float64(value)
		}
		for c, value := range row {
			row[c] = T(float64(value) - sum/float64(o.k))
		}
	}
}

// hessianTimes sets dst to the Hessian at the last evaluation, times v, in one pass.
func (o *objective[T]) hessianTimes(ctx context.Context, dst, v []T) (err error) {
	direction, shifts := o.split(v)
	product, _ := o.split(dst)
	sums := make([]float64, o.k)
	o.report.Passes, o.report.Products = o.report.Passes+1, o.report.Products+1
	switch {
	case o.k > 1:
		err = o.x.Apply(ctx, product, direction, sums, func(firstRow int, z blas.Matrix[T], sums []float64) error {
			o.bendSoftmax(firstRow, z, shifts, sums)
			return nil
		})
	case o.hasIntercept:
		err = o.x.Apply(ctx, product, direction, sums, func(firstRow int, z blas.Matrix[T], sums []float64) error {
			sums[0] += o.bend(firstRow, z.Data, shifts[0])
			return nil
		})
	case o.family == Gaussian && o.weights == nil:
		err = o.x.XtXv(ctx, product.Data, direction.Data)
	default:
		err = o.x.XtwXv(ctx, product.Data, direction.Data, o.curvature)
	}
	o.complete(dst, v, sums)
	return err
}

// bend sets z = curvature ⊙ (z + shift), and returns its sum.
func (o *objective[T]) bend(firstRow int, z []T, shift T) (sum float64) {
	if o.curvature == nil {
		for i := range z {
			z[i] += shift
			sum += float64(z[i])
		}
		return sum
	}
	for i, curvature := range o.curvature[firstRow:][:len(z)] {
		z[i] = T(curvature * (z[i] + shift))
		sum += float64(z[i])
	}
	return sum
}

// bendSoftmax sets each row z to w·(diag(p) − p·pᵀ)·(z + shifts), and adds it to sums.
func (o *objective[T]) bendSoftmax(firstRow int, z blas.Matrix[T], shifts []T, sums []float64) {
	for i := range z.Rows {
		row, p, w := z.Data[i*o.k:][:o.k], o.probabilities[(firstRow+i)*o.k:][:o.k], o.weight(firstRow+i)
		// Differences from the likeliest class do not cancel when its probability rounds to 1.
		top, mean := argmax(p), 0.0
		origin := float64(row[top]) + float64(shifts[top])
		for j := range row {
			mean += float64(float64(p[j]) * (float64(row[j]) + float64(shifts[j]) - origin))
		}
		for j := range row {
			bent := float64(w * float64(p[j]) * (float64(row[j]) + float64(shifts[j]) - origin - mean))
			row[j], sums[j] = T(bent), sums[j]+bent
		}
	}
}

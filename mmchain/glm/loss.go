package glm

import (
	"math"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/scratch"
)

// These compute each family's loss on one block of rows. They replace each score z with the derivative of its weighted loss, and
// keep its second derivative, the curvature. Their arithmetic is in float64.

// The places in an evaluation's sums. Each score's total derivative follows, and then each one's total curvature.
const (
	sumOfLoss    = iota
	sumOfSquares // of the derivatives
	sumsPerFit
)

// batch is how many rows share one loop for their exponentials, and one logarithm.
const batch = 256

// rowsOf is the part of a block that one batch takes.
type rowsOf[T blas.Float] struct {
	z, y, weights, curvature []T // weights may be nil
	intercept                float64
}

// addLosses is the f of an evaluation. curvature has one for each row, and for Multinomial probabilities has the rows' too.
func (l *labels[T]) addLosses(firstRow int, z blas.Matrix[T], intercepts, curvature, probabilities []T, sums []float64) {
	if l.family == Multinomial {
		l.addSoftmax(firstRow, z, intercepts, curvature, probabilities, sums)
		return
	}
	var buffer [batch]float64
	for from := 0; from < z.Rows; from += batch {
		count, row := min(batch, z.Rows-from), firstRow+from
		r := rowsOf[T]{z: z.Data[from:][:count], y: l.y[row:][:count], intercept: float64(intercepts[0])}
		if l.weights != nil {
			r.weights = l.weights[row:][:count]
		}
		if l.family != Gaussian {
			r.curvature = curvature[row:][:count]
		}
		switch l.family {
		case Logistic:
			sums[sumOfLoss] += r.logistic(l.classes[1], buffer[:count])
		case Poisson:
			sums[sumOfLoss] += r.poisson(buffer[:count])
		default:
			sums[sumOfLoss] += r.gaussian()
		}
		r.weigh(sums)
	}
}

// weigh applies the weights to the derivatives and the curvatures, and adds those up.
func (r *rowsOf[T]) weigh(sums []float64) {
	for i, w := range r.weights {
		if r.z[i] = T(r.z[i] * w); r.curvature != nil {
			r.curvature[i] = T(r.curvature[i] * w)
		}
	}
	var squares, derivatives float64
	for _, value := range r.z {
		derivative := float64(value)
		squares, derivatives = squares+float64(derivative*derivative), derivatives+derivative
	}
	sums[sumOfSquares] += squares
	sums[sumsPerFit] += derivatives
	sums[sumsPerFit+1] += blas.Asum(r.curvature)
}

func (r *rowsOf[T]) weight(i int) float64 {
	if r.weights == nil {
		return 1
	}
	return float64(r.weights[i])
}

func (r *rowsOf[T]) gaussian() (loss float64) {
	for i, z := range r.z {
		residual := float64(z) + r.intercept - float64(r.y[i])
		r.z[i], loss = T(residual), loss+float64(r.weight(i)*residual*residual)
	}
	return float64(loss / 2)
}

// poisson leaves out the loss's constant.
func (r *rowsOf[T]) poisson(means []float64) (loss float64) {
	for i, z := range r.z {
		means[i] = float64(z) + r.intercept
	}
	exponentiate(means)
	for i, mean := range means {
		y, w := float64(r.y[i]), r.weight(i)
		if w == 0 { // however far its score is out of range
			mean = 0
		}
		loss += float64(w * (mean - float64(y*(float64(r.z[i])+r.intercept))))
		r.z[i], r.curvature[i] = T(mean-y), T(mean)
	}
	return loss
}

// logistic has the loss max(−margin, 0) + log(1 + odds), where the margin is ±z, and odds = exp(−|z|) ≤ 1, so nothing overflows.
//
// Without weights, the batch shares one logarithm: Σ log(1 + odds) = log(1 + excess), where excess = Π(1 + odds) − 1. That is
// accumulated directly, and not by subtracting 1 from the product, so even a tiny loss is accurate.
func (r *rowsOf[T]) logistic(positive T, odds []float64) (loss float64) {
	z, y, curvature := r.z[:len(odds)], r.y[:len(odds)], r.curvature[:len(odds)]
	for i := range odds {
		odds[i] = -math.Abs(float64(z[i]) + r.intercept)
	}
	exponentiate(odds)
	excess, signs := 0.0, [2]float64{-1, 1}
	for i, e := range odds {
		// Neither the class nor being wrong takes a branch, which would often be mispredicted.
		sign, likelier := signs[oneIf(y[i] == positive)], 1/(1+e)
		margin, shares := float64(sign*(float64(z[i])+r.intercept)), [2]float64{e, 1}
		z[i], curvature[i] = T(-sign*likelier*shares[math.Float64bits(margin)>>63]), T(e*likelier*likelier)
		wrongBy := float64((math.Abs(margin) - margin) / 2)
		if r.weights != nil {
			loss += float64(float64(r.weights[i]) * (wrongBy + log1p(e)))
		} else {
			loss, excess = loss+wrongBy, excess+float64(e*(1+excess))
		}
	}
	return loss + log1p(excess)
}

// softmax replaces a row's scores with their probabilities. It returns the greatest score, and the logarithm of the sum that
// it has been factored out of, which keeps even a tiny loss accurate.
func softmax(p []float64) (greatest, logSum float64) {
	top := argmax(p)
	greatest = p[top]
	for j := range p {
		p[j] -= greatest
	}
	exponentiate(p)
	others := float64(0 * p[top]) // NaN if that is
	for j, term := range p {
		if j != top {
			others += term
		}
	}
	for j, scale := 0, 1/(1+others); j < len(p); j++ {
		p[j] = float64(p[j] * scale)
	}
	return greatest, log1p(others)
}

func argmax[T blas.Float](scores []T) (top int) {
	for j, score := range scores {
		if score > scores[top] {
			top = j
		}
	}
	return top
}

// addSoftmax keeps as a row's curvature the mean over its classes.
func (l *labels[T]) addSoftmax(firstRow int, z blas.Matrix[T], intercepts, curvature, probabilities []T, sums []float64) {
	k := z.Cols
	p, derivatives, curvatures := scratch.Get[float64](k), sums[sumsPerFit:][:k], sums[sumsPerFit+k:][:k]
	defer scratch.Put(p)
	for i := range z.Rows {
		row, scores := firstRow+i, z.Data[i*k:][:k]
		for j, score := range scores {
			p[j] = float64(score) + float64(intercepts[j])
		}
		class, _ := slices.BinarySearch(l.classes, l.y[row]) // a row of another class has no weight
		class = min(class, k-1)
		w, own := l.weight(row), p[class]
		greatest, logSum := softmax(p)
		sums[sumOfLoss] += float64(w * (greatest - own + logSum))
		wrong, spread := 0.0, 0.0
		for j, probability := range p {
			if probabilities[row*k+j] = T(probability); j != class {
				wrong += probability
			}
		}
		for j, probability := range p {
			derivative, rest := float64(w*probability), 1-probability
			if j == class {
				derivative, rest = float64(-w*wrong), wrong
			}
			bend := float64(w * probability * rest)
			scores[j], derivatives[j], curvatures[j], spread = T(derivative), derivatives[j]+derivative, curvatures[j]+bend, spread+bend
			sums[sumOfSquares] += float64(derivative * derivative)
		}
		curvature[row] = T(spread / float64(k))
	}
}

package main

import "math"

// logisticLoss returns log(1 + exp(∓score)) for class 1 or 0, and its first two derivatives.
// The exponent is never positive, so nothing overflows, and nothing is subtracted from 1.
func logisticLoss(score float64, class int32) (loss, slope, curvature float64) {
	sign := float64(2*class - 1)
	margin := sign * score
	odds := math.Exp(-math.Abs(margin))
	likelier := 1 / (1 + odds)
	wrong := odds * likelier
	if margin < 0 {
		wrong = likelier
	}
	return max(-margin, 0) + math.Log1p(odds), -sign * wrong, odds * likelier * likelier
}

// softmaxLoss returns log Σⱼ exp(scores[j]) − scores[class]. It sets p to the probabilities and replaces
// scores with the gradient. The largest score is factored out, which keeps even a tiny loss accurate.
func softmaxLoss(scores, p []float64, class int32) float64 {
	top := argmax(scores)
	others := 0.0
	for j, score := range scores {
		if j != top {
			p[j] = math.Exp(score - scores[top])
			others += p[j]
		}
	}
	p[top] = 1
	loss := scores[top] - scores[class] + math.Log1p(others)

	scale, wrong := 1/(1+others), 0.0
	for j := range p {
		p[j] *= scale
		if j != int(class) {
			scores[j] = p[j]
			wrong += p[j]
		}
	}
	scores[class] = -wrong
	return loss
}

// softmaxHessianTimes sets v = (diag(p) − ppᵀ)v.
func softmaxHessianTimes(v, p []float64) {
	mean := 0.0
	for j := range v {
		mean += p[j] * v[j]
	}
	for j := range v {
		v[j] = p[j] * (v[j] - mean)
	}
}

// predict returns the likeliest class. A single score is the log-odds of class 1.
func predict(scores []float64) int {
	if len(scores) == 1 && scores[0] > 0 {
		return 1
	}
	return argmax(scores)
}

func argmax(scores []float64) (top int) {
	for j, score := range scores {
		if score > scores[top] {
			top = j
		}
	}
	return top
}

package main

import "math"

// logisticLosses returns Σ log(1 + exp(∓score)), for classes 1 and 0. It replaces each score with the derivative of its
// term, and sets curvatures to the second derivatives. No exponent is positive, so nothing overflows.
func logisticLosses(scores, curvatures []float64, classes []int32) (total float64) {
	// Each term is max(∓score, 0) + log(1 + odds), with odds = exp(−|score|) ≤ 1. Logarithms are slow, so a batch
	// shares one: Σ log(1 + odds) = log(1 + excess), where excess = Π(1 + odds) − 1 < 2^terms. The excess is
	// accumulated directly, not by subtracting 1 from the product, so even a tiny loss is accurate.
	const terms = 256
	for from := 0; from < len(scores); from += terms {
		some, odds, excess := scores[from:min(from+terms, len(scores))], curvatures[from:], 0.0
		for i, score := range some {
			odds[i] = math.Exp(-math.Abs(score))
		}
		for i, score := range some {
			sign, likelier := float64(2*classes[from+i]-1), 1/(1+odds[i])
			isWrong := float64(math.Float64bits(sign*score) >> 63) // as a branch, it would often be mispredicted
			total, excess = total+max(-sign*score, 0), excess+odds[i]*(1+excess)
			some[i], odds[i] = -sign*likelier*(isWrong+(1-isWrong)*odds[i]), odds[i]*likelier*likelier
		}
		total += math.Log1p(excess)
	}
	return total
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

package conquer

import (
	"math"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/span"
)

// equation is f(λ) = 1 + Σ weight/(pole − λ) = 0, for rising poles and positive weights. If it is squared, each pole stands
// for its square. It has a root after each pole, and before the next.
//
// A root is kept as a shift from the nearer of those two, its origin. That gives its distance from every pole to full
// relative accuracy, which the vectors need.
type equation struct {
	k               *kernel.Set[float64]
	isSquared       bool
	closeEnough     float64 // a step of this relative size leaves an error of about its square
	poles, weights  []float64
	origins, shifts []float64
}

func (q *equation) origin(at float64) kernel.Origin {
	if q.isSquared {
		return kernel.Origin{At: at, Slope: 1, Offset: at}
	}
	return kernel.Origin{At: at, Offset: 1}
}

// value returns root j, or its square root if the equation is squared.
func (q *equation) value(j int) float64 {
	if q.isSquared {
		return math.Sqrt(float64(q.origins[j]*q.origins[j]) + q.shifts[j])
	}
	return q.origins[j] + q.shifts[j]
}

// terms is the sum of some of f's terms at a point, and its derivative.
type terms struct{ sum, slope float64 }

// around returns the terms of the poles before skipped, and of those after it.
func (q *equation) around(skipped span.Span, o kernel.Origin, shift float64, space *[2]float64) (before, after terms) {
	before.sum, before.slope = kernel.SecularSums(q.k, q.poles[:skipped.From], q.weights, o, shift, space)
	after.sum, after.slope = kernel.SecularSums(q.k, q.poles[skipped.To:], q.weights[skipped.To:], o, shift, space)
	return before, after
}

// search is the state of the search for one root.
type search struct {
	weight    float64 // the origin's
	gap       float64 // to the pole on the root's other side, or 0 for the last root
	low, high float64 // bounds on the shift
}

// findRoot finds root j. Each step solves a model of f with two poles. It falls back on bisection, so it always ends.
func (q *equation) findRoot(j int, space *[2]float64) {
	const modelSteps, mostSteps, newtonWithin = 30, 30 + 2*64, 0x1p-16
	own, o := j, q.origin(q.poles[j])
	var s search
	var shift float64
	if j == len(q.poles)-1 {
		s = search{weight: q.weights[j], high: float64(q.k.SumAbs(q.weights) * (1 + 0x1p-40))}
		shift = float64(s.high / 2)
	} else {
		// The sign of f midway tells which pole is nearer. The first model takes all other terms as constant.
		gap := o.Distance(q.poles[j+1])
		half := float64(gap / 2)
		before, after := q.around(span.Of(j, j+2), o, half, space)
		rest, other := 1+before.sum+after.sum, j+1
		if s = (search{q.weights[j], gap, 0, half}); rest+(q.weights[j+1]-q.weights[j])/half < 0 {
			own, other, o, s = j+1, j, q.origin(q.poles[j+1]), search{q.weights[j+1], -gap, -half, 0}
		}
		shift = s.within(rootBetween(rest, s.weight, q.weights[other], s.gap))
	}
	for step := range mostSteps {
		behind, beyond := q.around(span.Of(own, own+1), o, shift, space)
		if own > j {
			behind, beyond = beyond, behind
		}
		term := s.weight / shift
		f := 1 + behind.sum + beyond.sum - term
		if math.Abs(f) <= float64(0x1p-52*(1+math.Abs(behind.sum)+math.Abs(beyond.sum)+math.Abs(term))) {
			break
		}
		if f > 0 {
			s.high = shift
		} else {
			s.low = shift
		}
		// Newton's step ends the search. The model's root comes from sums that cancel, and may be off by ε·gap.
		correction := f / (behind.slope + beyond.slope + term/shift)
		next := shift - correction
		switch size := math.Abs(correction / shift); {
		case size <= q.closeEnough:
			q.origins[j], q.shifts[j] = o.At, next
			return
		case step >= modelSteps:
			next = math.NaN()
		case size > newtonWithin:
			next = s.model(shift, behind, beyond)
		}
		if shift = s.within(next); s.high-s.low <= float64(0x1p-51*math.Abs(shift)) {
			break
		}
	}
	q.origins[j], q.shifts[j] = o.At, shift
}

// model returns the root of a function that has f's value and slope at shift.
func (s *search) model(shift float64, behind, beyond terms) float64 {
	if s.gap == 0 {
		// The terms behind the last root become one pole, and the root is the larger of a quadratic's two.
		if behind.slope == 0 {
			return s.weight
		}
		distance := behind.sum / behind.slope
		pole := min(shift+distance, 0)
		b, product := pole+s.weight+float64(behind.sum*distance), float64(s.weight*pole)
		root := math.Sqrt(float64(b*b) - float64(4*product))
		if b > 0 {
			return float64((b + root) / 2)
		}
		return float64(2*product) / (b - root)
	}
	// The slope of the terms beyond goes to the far pole. That of the terms behind goes to the origin as far as their poles
	// are close to it, and otherwise to the far pole too.
	near := 0.0
	if behind.slope > 0 {
		near = float64(behind.slope * lesser(1, math.Abs(float64(shift*behind.slope)/behind.sum)))
	}
	far, distance := beyond.slope+(behind.slope-near), s.gap-shift
	constant := 1 + behind.sum + beyond.sum + float64(near*shift) - float64(far*distance)
	return rootBetween(constant, s.weight+float64(near*shift*shift), float64(far*distance*distance), s.gap)
}

// rootBetween returns the x between 0 and gap where constant + near/(0 − x) + far/(gap − x) = 0.
func rootBetween(constant, near, far, gap float64) float64 {
	b := float64(constant*gap) + near + far
	rest := b - near - near // b² − 4·constant·near·gap is rest² + 4·near·far, in which nothing cancels
	root := math.Sqrt(float64(rest*rest) + float64(4*near*far))
	if b > 0 {
		return float64(2*near*gap) / (b + root)
	}
	return (b - root) / float64(2*constant)
}

// within returns the shift if it lies between the bounds. Otherwise it bisects them, by ratio if they are far apart.
func (s *search) within(shift float64) float64 {
	if s.low <= shift && shift <= s.high && shift != 0 {
		return shift
	}
	least, most := min(math.Abs(s.low), math.Abs(s.high)), max(math.Abs(s.low), math.Abs(s.high))
	switch {
	case least == 0:
		shift = float64(most * 0x1p-16)
	case most > 4*least:
		shift = float64(math.Sqrt(least) * math.Sqrt(most))
	default:
		shift = float64((least + most) / 2)
	}
	return math.Copysign(shift, s.low+s.high)
}

// exactWeight returns the weight of pole i for which the computed roots are exact (Löwner's formula). Vectors that are made
// from those are orthogonal, however close the roots. Each root is divided by a pole beyond it, so no ratio is over 1.
func (q *equation) exactWeight(i int) float64 {
	o, last := q.origin(q.poles[i]), len(q.poles)-1
	before := kernel.SecularProduct(q.k, q.poles[:i], q.origins, q.shifts, o)
	after := kernel.SecularProduct(q.k, q.poles[i+1:], q.origins[i:], q.shifts[i:], o)
	return math.Abs(float64(before * after * (o.Distance(q.origins[last]) + q.shifts[last])))
}

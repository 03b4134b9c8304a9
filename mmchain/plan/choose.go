package plan

import (
	"cmp"
	"math"
	"slices"
)

// Price returns the plan for one candidate. If that is rejected, it returns the plan all the same, with a
// [*NoFitError]. The only other error is [ErrInvalid].
func Price(p Problem, c Candidate) (Plan, error) {
	if err := cmp.Or(p.validate(), c.validate(&p)); err != nil {
		return Plan{}, err
	}
	plan, verdict := price(&p, c)
	if verdict.Reason != "" {
		return plan, noFit(p.Limits.Memory, []Rejection{verdict})
	}
	return plan, nil
}

// Choose returns the best candidate that fits, with all the others as its Rejected. Best is the least read from disk, then the
// fewest ranks, the least time, the least memory traffic, and the first listed. The time is that of building and of the
// problem's Passes; if they are zero, it is that of one pass, and counts only if the rates are known.
//
// With no candidates it considers [Candidates], and takes a layout that no constructor can build from the Source only if
// nothing else fits. [Plan.CallersOwn] marks any plan that mmchain.Follow would refuse.
// The errors are [*NoFitError] and [ErrInvalid].
func Choose(p Problem, candidates ...Candidate) (Plan, error) {
	if err := p.validate(); err != nil {
		return Plan{}, err
	}
	isDefault := len(candidates) == 0
	if isDefault {
		candidates = Candidates(p)
	}
	var best Plan
	var bestRank rank
	chosen, verdicts := -1, make([]Rejection, len(candidates))
	for i, c := range candidates {
		if err := c.validate(&p); err != nil {
			return Plan{}, err
		}
		plan, verdict := price(&p, c)
		needsSource := isDefault && plan.CallersOwn && c.isBallasts()
		if r := rankOf(&plan, needsSource); verdict.Reason == "" && (chosen < 0 || slices.Compare(r[:], bestRank[:]) < 0) {
			chosen, best, bestRank = i, plan, r
		}
		if needsSource {
			verdict.Reason = cmp.Or(verdict.Reason, NeedsSource)
		}
		verdict.Reason = cmp.Or(verdict.Reason, Costlier)
		verdicts[i] = verdict
	}
	if chosen < 0 {
		return Plan{}, noFit(p.Limits.Memory, verdicts)
	}
	best.Rejected = append(best.Rejected, slices.Delete(verdicts, chosen, chosen+1)...)
	return best, nil
}

// Candidates returns the fused method on each of Ballast's layouts, with each strategy that the problem's ranks allow.
// If the problem has ObjectCosts, it adds that layout: fused, and as separate products on X and on Xᵀ.
func Candidates(p Problem) (all []Candidate) {
	resident := []Candidate{{Method: Fused, Layout: Packed}, {Method: Fused, Layout: CSR}, {Method: Fused, Layout: Dense}}
	if p.Objects != (ObjectCosts{}) {
		resident = append(resident, Candidate{Method: Fused, Layout: RowObjects}, Candidate{Method: Separate, Layout: RowObjects},
			Candidate{Method: Separate, Layout: RowObjects, Transposed: true})
	}
	for _, strategy := range []Strategy{InMemory, Distributed}[:min(atLeastOne(p.Ranks), 2)] {
		for _, c := range resident {
			c.Strategy = strategy
			all = append(all, c)
		}
	}
	return append(all, Candidate{Method: Fused, Layout: Packed, Strategy: PartlyOnDisk}, Candidate{Method: Fused, Layout: Packed, Strategy: OnDisk})
}

// rank is the figures by which plans are compared, the weightiest first. Less is better.
type rank [5]float64

func rankOf(p *Plan, needsSource bool) rank {
	r := rank{0, -1, float64(p.Ranks), p.Pass.Seconds, float64(p.Pass.MemoryBytes)}
	if needsSource {
		r[0] = 1
	}
	if p.Candidate.Strategy.usesDisk() {
		r[1] = float64(p.Pass.DiskBytes)
	}
	if passes := p.Problem.Passes; passes > 0 {
		s := newShare(&p.Problem, p.Candidate, p.Ranks)
		s.plan()
		build, pass := s.seconds(p.DiskBytes)
		r[3] = build + mul(pass, int64(passes))
	}
	return r
}

func (c Candidate) validate(p *Problem) error {
	switch {
	case c.Method != Fused && c.Method != Separate:
		return invalid("the method %q is unknown", string(c.Method))
	case c.Strategy != InMemory && c.Strategy != Distributed && !c.Strategy.usesDisk():
		return invalid("the strategy %q is unknown", string(c.Strategy))
	}
	return p.Objects.validate(c.Layout)
}

// price returns a verdict with no Reason for a candidate that fits.
func price(p *Problem, c Candidate) (Plan, Rejection) {
	available := atLeastOne(p.Ranks)
	ranks := available
	switch c.Strategy {
	case InMemory:
		ranks = 1
	case Distributed:
		ranks = cmp.Or(fewestRanks(p, c, min(2, available), available), available)
	}
	s := newShare(p, c, ranks)
	plan := s.plan()
	plan.RanksInMemory = fewestRanks(p, c, 1, max(p.X.Rows, 1))
	verdict := Rejection{Candidate: c, PeakBytes: plan.PeakBytes}
	switch {
	case c.Method == Fused && c.Transposed:
		verdict.Reason = NeedsRows
	case c.Strategy.usesDisk() && c.Layout != Packed:
		verdict.Reason = NeedsPacked
	case c.Strategy == Distributed && ranks == 1:
		verdict.Reason = NeedsRanks
	case max(plan.Matrix.Total(), plan.PeakBytes, plan.Pass.Flops, plan.Pass.MemoryBytes) == Unlimited:
		verdict.Reason = Saturated
	case s.held.Cols > math.MaxInt32 && (c.Layout == CSR || c.Layout == Packed):
		verdict.Reason = TooWide
	case plan.DiskBytes > p.Limits.Disk:
		verdict.Reason = OverDisk
	default:
		if verdict.LeastMemory = s.leastMemory(); c.Strategy == Distributed { // rounding up can make few ranks need less
			fewest, most := newShare(p, c, 2), newShare(p, c, available)
			verdict.LeastMemory = min(fewest.leastMemory(), most.leastMemory())
		}
		if plan.PeakBytes > p.Limits.Memory {
			verdict.Reason = OverMemory
		}
	}
	return plan, verdict
}

// fewestRanks returns the first count from least to most that holds the candidate in memory, or zero.
func fewestRanks(p *Problem, c Candidate, least, most int64) int64 {
	c.Strategy = InMemory
	fits := func(ranks int64) bool {
		s := newShare(p, c, ranks)
		return s.leastMemory() <= min(p.Limits.Memory, Unlimited-1)
	}
	if fits(least) {
		return least
	}
	if !fits(most) {
		return 0
	}
	for most-least > 1 {
		if middle := least + (most-least)/2; fits(middle) {
			most = middle
		} else {
			least = middle
		}
	}
	return most
}

package plan_test

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/mmchain/plan"
)

var noLimits = plan.Limits{Memory: plan.Unlimited, Disk: plan.Unlimited}

// ratesWith returns those of a typical machine, but for the timings in a JSON object.
func ratesWith(timings string) (r plan.Rates) {
	if err := json.Unmarshal([]byte(`{"timings":`+timings+`}`), &r); err != nil {
		panic(err)
	}
	return r
}

func typical() plan.Rates { return ratesWith(`{"flop":0.022,"fromALaterVersion":3}`) }

func TestPackingMustBeRepaid(t *testing.T) {
	p := plan.Problem{X: plan.Shape{Rows: 3e6, Cols: 1000, NonZeros: 3e7}, Source: plan.CSR, Limits: noLimits}
	for _, p.Rates = range []plan.Rates{{}, {MemoryBytes: 2e10, Flops: 1e10}, typical()} {
		for passes, want := range map[int]plan.Layout{0: plan.Packed, 1: plan.CSR, 3: plan.CSR, 1000: plan.Packed} {
			if p.Passes = passes; must(plan.Choose(p)).Candidate.Layout != want {
				t.Errorf("%d passes at %+v: got\n%v", passes, p.Rates, must(plan.Choose(p)))
			}
		}
	}
	p.Rates = ratesWith(`{"packingWork":4000}`)
	if p.Passes = 1000; must(plan.Choose(p)).Candidate.Layout != plan.CSR {
		t.Error("packing was chosen, however slow")
	}
}

func TestChooseTakesWhatCanBeFollowed(t *testing.T) {
	streamed := plan.Problem{X: plan.Shape{Rows: 1e5, Cols: 200, Full: true}, Limits: noLimits}
	chosen := must(plan.Choose(streamed))
	if chosen.Candidate != fused(plan.Packed, plan.InMemory) || chosen.CallersOwn ||
		!slices.ContainsFunc(chosen.Rejected, func(r plan.Rejection) bool { return r.Candidate.Layout == plan.Dense && r.Reason == plan.NeedsSource }) {
		t.Errorf("got\n%v", chosen)
	}
	asked := must(plan.Choose(streamed, fused(plan.Packed, plan.InMemory), fused(plan.Dense, plan.InMemory)))
	streamed.X = plan.Shape{Rows: 1, Cols: 1 << 31, Full: true} // too wide to pack
	for _, p := range []plan.Plan{asked, must(plan.Choose(streamed))} {
		if p.Candidate.Layout != plan.Dense || !p.CallersOwn || !strings.Contains(p.String(), "caller's own") {
			t.Errorf("got\n%v", p)
		}
	}
}

func TestEachTermCostsTime(t *testing.T) {
	seconds := func(change func(*plan.Problem)) float64 {
		p := plan.Problem{X: plan.Shape{Rows: 1e6, Cols: 1000, NonZeros: 1e7}, Threads: 2, Limits: noLimits, Rates: typical()}
		change(&p)
		return must(plan.Choose(p)).Pass.Seconds
	}
	plain := seconds(func(*plan.Problem) {})
	for name, change := range map[string]func(*plan.Problem){
		"cache misses": func(p *plan.Problem) { p.X.Cols = 2e6 },
		"rows":         func(p *plan.Problem) { p.X.Rows = 1e7 },
		"one thread":   func(p *plan.Problem) { p.Threads = 1 },
		"a wide V":     func(p *plan.Problem) { p.RightColumns = 16 },
		"Gram":         func(p *plan.Problem) { p.Gram = true },
		"the disk":     func(p *plan.Problem) { p.Limits.Memory = 20 << 20 },
	} {
		if got := seconds(change); got < 1.3*plain {
			t.Errorf("%s: %v s, beside %v", name, got, plain)
		}
	}
	if got := seconds(func(p *plan.Problem) { p.Limits.Memory, p.Rates.DiskBytes = 20<<20, 1e6 }); got < 80 {
		t.Errorf("over 80 MB from a disk of 1 MB/s take %v s", got)
	}
}

func TestSecondsAreFinite(t *testing.T) {
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 1))
		p := randomProblem(random)
		p.Rates, p.Passes, p.Gram = typical(), random.IntN(9), random.IntN(4) == 0
		for _, c := range plan.Candidates(p) {
			priced, _ := plan.Price(p, c)
			if total := priced.BuildSeconds + priced.Pass.Seconds; !(min(priced.BuildSeconds, priced.Pass.Seconds) > 0) || math.IsInf(total, 0) {
				t.Fatalf("seed %d:\n%v\n%v and %v s", seed, priced, priced.BuildSeconds, priced.Pass.Seconds)
			}
		}
		if chosen, err := plan.Choose(p); err == nil {
			checkPlan(t, seed, chosen)
		}
	}
}

func TestRatesChangeTheOrder(t *testing.T) {
	x := plan.Factor{Layout: plan.CSR, Rows: 200_000, Cols: 300, NonZeros: 2e6, Matrix: 1}
	xt := x
	xt.Transposed = true
	chain := plan.Chain{Factors: []plan.Factor{xt, x, {Layout: plan.Dense, Rows: 300, Cols: 200}}, Memory: plan.Unlimited}
	usesGram := func() bool { return must(plan.Order(chain)).Root.Inputs[0].Operation == plan.Gram }
	if !usesGram() {
		t.Errorf("got\n%v", must(plan.Order(chain)))
	}
	if chain.Rates = ratesWith(`{"gramPair":400}`); usesGram() {
		t.Error("a Gram matrix was chosen, however slow")
	}
}

func TestBadTimings(t *testing.T) {
	for _, text := range []string{`{"flop":-1}`, `{"flop":1e300}`, `{"flop":"fast"}`, `[]`} {
		if err := json.Unmarshal([]byte(text), new(plan.Timings)); !errors.Is(err, plan.ErrInvalid) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

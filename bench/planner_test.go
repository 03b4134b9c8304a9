package bench

import (
	"flag"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/bench/internal/cases"
	"github.com/ballast/ballast/bench/internal/must"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/plan"
)

var (
	// The model's form was chosen on the seeds below 2,000.
	firstSeed = flag.Uint64("first-seed", 2000, "of the problems in BenchmarkPlanner")
	problems  = flag.Int("problems", 60, "in BenchmarkPlanner")
)

// randomProblem has 10 to 5M columns, and a V of 1 to 128 that takes at most 320 MB.
func randomProblem(seed uint64) (p plan.Problem, onDisk bool) {
	random := rand.New(rand.NewPCG(seed, 0))
	between := func(least, most float64) int64 { return int64(least * math.Pow(most/least, random.Float64())) }
	x := &p.X
	p.Threads, p.Passes, p.RightColumns = 1+random.IntN(min(cores, 2)), int(between(1, 200)), 1
	if x.Element = plan.Float64; random.IntN(4) == 0 {
		x.Element = plan.Float32
	}
	if x.Full = random.IntN(3) == 0; x.Full {
		x.Cols, p.Source = between(10, 1e6), plan.Dense
		x.Rows = max(16, between(2e6, 30e6)/x.Cols)
	} else {
		x.Cols, p.Source = between(10, 5e6), plan.CSR
		perRow := min(between(2, 100), x.Cols/4)
		x.Rows, x.LongestRow = between(1e6, 12e6)/perRow, 2*perRow-1
	}
	if random.IntN(10) < 7 {
		p.RightColumns = int(min(between(2, 129), 40e6/x.Cols))
	}
	if onDisk = random.IntN(4) == 0; onDisk || random.IntN(5) == 0 {
		p.Source = ""
	}
	p.Limits = plan.Limits{Memory: plan.Unlimited, Disk: plan.Unlimited}
	return p, onDisk
}

// outcome is how one problem went.
type outcome struct {
	pass, build []float64 // predicted over measured seconds, for each plan that can be followed
	regret      float64   // the chosen plan's time over the best one's, building included
}

// For each problem it follows every plan that can be followed. It reports the share of passes whose predicted time is within 1.5 of
// the measured one, the worst such factor, and the worst time of a chosen plan over the best one's.
func BenchmarkPlanner(b *testing.B) {
	defer backend.SetThreads(cores)
	rates := map[int]plan.Rates{}
	for _, threads := range slices.Compact([]int{1, min(cores, 2)}) {
		backend.SetThreads(threads)
		start := time.Now()
		rates[threads] = must.Get(mmchain.Calibrate(b.Context()))
		fmt.Printf("%d threads: calibrated in %.2f s: %s\n", threads, time.Since(start).Seconds(), must.Get(rates[threads].Timings.MarshalJSON()))
	}
	var passes, builds, regrets []float64
	for seed := *firstSeed; seed < *firstSeed+uint64(*problems); seed++ {
		p, onDisk := randomProblem(seed)
		p.Rates = rates[p.Threads]
		backend.SetThreads(p.Threads)
		fmt.Print(seed, ": ")
		try := tryPlans[float64]
		if p.X.Element == plan.Float32 {
			try = tryPlans[float32]
		}
		o := try(b, p, onDisk)
		passes, builds, regrets = append(passes, o.pass...), append(builds, o.build...), append(regrets, o.regret)
	}
	for name, ratios := range map[string][]float64{"pass": passes, "build": builds} {
		within, worst := 0, 1.0
		for _, ratio := range ratios {
			factor := max(ratio, 1/ratio)
			if worst = max(worst, factor); factor <= 1.5 {
				within++
			}
		}
		b.ReportMetric(100*float64(within)/float64(len(ratios)), name+"-%within-1.5")
		b.ReportMetric(worst, name+"-worst")
	}
	b.ReportMetric(float64(len(passes)), "plans")
	b.ReportMetric(slices.Max(regrets), "chosen/best")
	b.ReportMetric(0, "ns/op")
}

// matrix is a problem's X, in the form that the problem gives it.
type matrix[T blas.Float] struct {
	dense blas.Matrix[T]
	csr   *sparse.CSR[T]
}

func (m matrix[T]) rows() iter.Seq2[sparse.Vector[T], error] {
	return func(yield func(sparse.Vector[T], error) bool) {
		if m.csr != nil {
			rows, _ := m.csr.Dims()
			for i := 0; i < rows && yield(m.csr.Row(i), nil); i++ {
			}
			return
		}
		every := make([]int32, m.dense.Cols)
		for j := range every {
			every[j] = int32(j)
		}
		for i := 0; i < m.dense.Rows && yield(sparse.Vector[T]{Indices: every, Values: m.dense.Row(i)}, nil); i++ {
		}
	}
}

func (m matrix[T]) follow(b *testing.B, p plan.Plan) *mmchain.Operator[T] {
	switch p.Problem.Source {
	case plan.CSR:
		return must.Get(mmchain.FromCSR(b.Context(), m.csr, mmchain.Follow(p)))
	case plan.Dense:
		return must.Get(mmchain.FromDense(b.Context(), m.dense, mmchain.Follow(p)))
	}
	return must.Get(mmchain.FromRows(b.Context(), m.rows(), mmchain.Follow(p)))
}

func tryPlans[T blas.Float](b *testing.B, p plan.Problem, onDisk bool) (o outcome) {
	t := cases.NewTrial(cases.Peer{})
	defer t.Close()
	var x matrix[T]
	rows, cols := int(p.X.Rows), int(p.X.Cols)
	if p.X.Full {
		x.dense = randomMatrix[T](t, rows, cols)
	} else {
		x.csr = cases.RandomCSR[T](t, "X", cases.Scattered(int(p.X.LongestRow+1)/2), rows, cols)
		p.X.NonZeros = int64(x.csr.NNZ())
	}
	strategy := plan.InMemory
	if onDisk { // a limit that holds a quarter of X
		least := must.Get(plan.Price(p, plan.Candidate{Method: plan.Fused, Layout: plan.Packed, Strategy: plan.OnDisk}))
		p.Limits.Memory = least.PeakBytes + least.Matrix.Total()/4
	}
	chosen := must.Get(plan.Choose(p))
	if chosen.DiskBytes > 0 {
		strategy = plan.OnDisk
	}
	v, dst, w := randomMatrix[T](t, cols, p.RightColumns), blas.NewMatrix[T](cols, p.RightColumns), cases.Random[T](t, rows)
	clear(dst.Data) // so that it is not the first pass that touches it
	fmt.Printf("%s %d×%d, %d entries, width %d, %d threads, %d passes\n", p.X.Element, rows, cols, p.X.NonZeros, p.RightColumns, p.Threads, p.Passes)

	totals := map[plan.Candidate]float64{}
	best := math.Inf(1)
	for _, c := range plan.Candidates(p) {
		priced, err := plan.Price(p, c)
		if err != nil || priced.CallersOwn || c != chosen.Candidate && c.Strategy != strategy {
			continue
		}
		build, pass := timePlan(func() *mmchain.Operator[T] { return x.follow(b, priced) }, func(op *mmchain.Operator[T]) error {
			if p.RightColumns == 1 {
				return op.XtwXv(b.Context(), dst.Data, v.Data, w)
			}
			return op.Apply(b.Context(), dst, v, nil, func(int, blas.Matrix[T], []float64) error { return nil })
		})
		totals[c] = build + float64(p.Passes)*pass
		best = min(best, totals[c])
		o.pass = append(o.pass, priced.Pass.Seconds/pass)
		if build > pass/2 { // or it is lost in the first pass's noise
			o.build = append(o.build, priced.BuildSeconds/build)
		}
		fmt.Printf("\t%v: a pass takes %.1f ms, predicted ×%.2f; building %.1f ms, predicted ×%.2f\n",
			c, 1e3*pass, priced.Pass.Seconds/pass, 1e3*build, priced.BuildSeconds/build)
	}
	if o.regret = totals[chosen.Candidate] / best; o.regret > 1 {
		fmt.Printf("\tchose %v: %.2f of the best\n", chosen.Candidate, o.regret)
	}
	return o
}

// timePlan returns the median seconds of a pass, and the lesser of two times to build, with what the first pass takes longer.
func timePlan[T blas.Float](construct func() *mmchain.Operator[T], call func(*mmchain.Operator[T]) error) (build, pass float64) {
	var untilFirst, passes []float64
	for range 2 {
		runtime.GC()
		start := time.Now()
		op := construct()
		must.Do(call(op))
		untilFirst = append(untilFirst, time.Since(start).Seconds())
		for range 1 + *rounds {
			start = time.Now()
			must.Do(call(op))
			passes = append(passes, time.Since(start).Seconds())
		}
		must.Do(op.Close())
	}
	slices.Sort(passes)
	pass = passes[(len(passes)-1)/2]
	return max(slices.Min(untilFirst)-pass, 1e-6), pass
}

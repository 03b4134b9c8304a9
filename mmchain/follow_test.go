package mmchain_test

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

var noLimits = plan.Limits{Memory: plan.Unlimited, Disk: plan.Unlimited}

func (x fixture[T]) problem(source plan.Layout) plan.Problem {
	shape := plan.Shape{Rows: int64(x.rows), Cols: int64(x.cols), NonZeros: int64(len(x.values)), Full: len(x.values) == x.rows*x.cols}
	return plan.Problem{X: shape, Source: source, Limits: noLimits}
}

// follow builds x from the given source.
func follow(t *testing.T, x fixture[float64], source plan.Layout, options ...mmchain.Option) (*mmchain.Operator[float64], error) {
	csr := must(sparse.NewCSR(x.rows, x.cols, x.rowPtr, x.index, x.values))
	switch source {
	case plan.CSR:
		return mmchain.FromCSR(t.Context(), csr, options...)
	case plan.Dense:
		m := blas.NewMatrix[float64](x.rows, x.cols)
		x.each(func(i, j int, value float64) { m.Row(i)[j] = value })
		return mmchain.FromDense(t.Context(), m, options...)
	}
	return mmchain.FromRows(t.Context(), func(yield func(sparse.Vector[float64], error) bool) {
		for i := 0; i < x.rows && yield(csr.Row(i), nil); i++ {
		}
	}, options...)
}

func TestEveryPlanIsFollowedOrRefused(t *testing.T) {
	setThreads(t, 3)
	dir, followed := mmchain.SpillDir(diskDir(t)), map[plan.Candidate]bool{}
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		cols, perRow := 1+random.IntN(60), random.IntN(12)
		x := newFixture(random, random.IntN(1<<(4+seed/2)), cols, every([]int{perRow, perRow, cols}[random.IntN(3)]), smallInteger[float64])
		p := x.problem([]plan.Layout{"", plan.CSR, plan.Dense}[seed%3])
		p.RightColumns, p.Threads, p.Calls, p.Gram = random.IntN(20), random.IntN(4), random.IntN(3), random.IntN(4) == 0
		p.BytesPerRow, p.MaxBlockRows = random.Int64N(9), random.IntN(2)*(50+random.IntN(500))
		if random.IntN(2) == 0 {
			whole := must(plan.Price(p, plan.Candidate{Method: plan.Fused, Layout: plan.Packed, Strategy: plan.OnDisk}))
			p.Limits.Memory = whole.PeakBytes + whole.Matrix.Total()/2
		}
		if chosen := must(plan.Choose(p)); chosen.CallersOwn {
			t.Errorf("seed %d: chose\n%v", seed, chosen)
		}
		for _, c := range plan.Candidates(p) {
			priced, err := plan.Price(p, c)
			if err != nil {
				continue
			}
			var sent plan.Plan
			check(t, json.Unmarshal(must(json.Marshal(priced)), &sent))
			op, err := follow(t, x, p.Source, mmchain.Follow(sent), dir)
			if priced.CallersOwn {
				expectError(t, err, mmchain.ErrPlan, "caller's own")
				continue
			}
			if err != nil {
				t.Fatalf("seed %d: %v for\n%v", seed, err, priced)
			}
			followed[c] = true
			checkFollowed(t, x, op, priced, random)
		}
	}
	if len(followed) != 5 {
		t.Errorf("followed only %v", followed)
	}
}

func checkFollowed(t *testing.T, x fixture[float64], op *mmchain.Operator[float64], p plan.Plan, random *rand.Rand) {
	width := max(p.Problem.RightColumns, 1)
	v, dst := fill(random, x.cols*width, smallInteger[float64]), blas.NewMatrix[float64](x.cols, width)
	check(t, op.Apply(t.Context(), dst, compactMatrix(x.cols, width, v), nil, nil))
	expectEqual(t, "Apply", dst.Data, x.transposeTimes(x.times(v, width), width))
	if p.Problem.Gram {
		expectEqual(t, "Gram", gramOf(t, op, nil), x.gram(nil))
	}
	built := op.Plan()
	if built.Candidate.Layout != p.Candidate.Layout || built.PeakBytes > p.PeakBytes || built.Problem.Threads != max(p.Problem.Threads, 1) ||
		built.Memory.Resident.Total() > p.Memory.Resident.Total() || p.DiskBytes == 0 && built.DiskBytes > 0 {
		t.Errorf("built\n%v\nfor\n%v", built, p)
	}
	check(t, op.Close())
}

func TestFollowNamesWhatDiffers(t *testing.T) {
	setThreads(t, 2)
	x := newFixture(rand.New(rand.NewPCG(1, 2)), 300, 20, every(5), normal[float64])
	for mention, change := range map[string]func(*plan.Problem){
		"301 rows":              func(p *plan.Problem) { p.X.Rows++ },
		"299 rows":              func(p *plan.Problem) { p.X.Rows-- },
		"19 columns":            func(p *plan.Problem) { p.X.Cols-- },
		"at most 1499 entries":  func(p *plan.Problem) { p.X.NonZeros-- },
		"is Full":               func(p *plan.Problem) { p.X.Full = true },
		"type is float32":       func(p *plan.Problem) { p.X.Element = plan.Float32 },
		"source is a dense":     func(p *plan.Problem) { p.Source = plan.Dense },
		"3 threads":             func(p *plan.Problem) { p.Threads = 3 },
		"MaxRightColumns has 1": func(p *plan.Problem) { p.RightColumns = 2 },
	} {
		for _, source := range []plan.Layout{"", plan.CSR} {
			p := x.problem(source)
			change(&p)
			_, err := follow(t, x, source, mmchain.Follow(must(plan.Choose(p))), mmchain.MaxRightColumns(1))
			expectError(t, err, mmchain.ErrPlan, mention)
		}
	}
	p := x.problem(plan.CSR)
	p.Passes, p.Ranks = 1, 2
	borrowed := mmchain.Follow(must(plan.Choose(p)))
	for mention, options := range map[string][]mmchain.Option{
		"option Packed":   {borrowed, mmchain.Packed()},
		"MemoryLimit has": {mmchain.MemoryLimit(1000), borrowed},
		"2 ranks":         {mmchain.Follow(must(plan.Price(p, plan.Candidate{Method: plan.Fused, Layout: plan.Packed, Strategy: plan.Distributed})))},
		"caller's own":    {mmchain.Follow(must(plan.Price(p, plan.Candidate{Method: plan.Separate, Layout: plan.CSR, Strategy: plan.InMemory})))},
		"method \"\" is":  {mmchain.Follow(plan.Plan{})},
	} {
		_, err := follow(t, x, plan.CSR, options...)
		expectError(t, err, mmchain.ErrPlan, mention)
	}
	expectError(t, x.csr(t).Replan(t.Context(), borrowed), mmchain.ErrOption, "Replan takes only")
	_, err := mmchain.Product(t.Context(), []mmchain.Operand[float64]{mmchain.Vector([]float64{1})}, borrowed)
	expectError(t, err, mmchain.ErrOption, "a product takes only")
}

func TestFollowingFromAFile(t *testing.T) {
	x, path := large(normal[float64]), filepath.Join(t.TempDir(), "x")
	saved := x.fromRows(t)
	check(t, saved.Save(t.Context(), path, nil))
	p := must(plan.Price(x.problem(""), plan.Candidate{Method: plan.Fused, Layout: plan.Packed, Strategy: plan.OnDisk}))
	op := closing(t, must(mmchain.Open[float64](t.Context(), path, mmchain.Follow(p))))
	if expectEqual(t, "the chain", chain(t, op), chain(t, saved)); op.Plan().Candidate != p.Candidate {
		t.Errorf("got\n%v", op.Plan())
	}
	if check(t, op.Replan(t.Context(), mmchain.MemoryLimit(plan.Unlimited))); op.Plan().DiskBytes > 0 {
		t.Errorf("after Replan:\n%v", op.Plan())
	}
}

func TestAPlanWithoutDiskKeepsItsBlocks(t *testing.T) {
	x := large(normal[float64])
	p := must(plan.Choose(x.problem("")))
	shared := budget.New("shared", p.PeakBytes)
	op := x.fromRows(t, mmchain.Follow(p), mmchain.Budget(shared))
	if _, err := shared.TryReserve(p.Matrix.Total() / 2); !errors.Is(err, budget.ErrBusy) || op.Plan().DiskBytes > 0 {
		t.Errorf("another request got %v, and left\n%v", err, op.Plan())
	}
}

func TestCalibrate(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := mmchain.Calibrate(cancelled); !errors.Is(err, context.Canceled) {
		t.Errorf("with a cancelled context: %v", err)
	}
	if testing.Short() {
		t.Skip("it takes a second on a real CPU, and minutes on an emulated one")
	}
	rates := must(mmchain.Calibrate(t.Context()))
	var sent plan.Rates
	check(t, json.Unmarshal(must(json.Marshal(rates)), &sent))
	if sent != rates || rates.Timings == (plan.Timings{}) || min(rates.Flops, rates.MemoryBytes, rates.DiskBytes) < 1 {
		t.Fatalf("got %+v, and %+v after JSON", rates, sent)
	}

	// Rates change the seconds of a plan, and not its bits.
	x, c := large(normal[float64]), plan.Candidate{Method: plan.Fused, Layout: plan.Packed, Strategy: plan.InMemory}
	p := x.problem(plan.CSR)
	plain := x.csr(t, mmchain.Follow(must(plan.Price(p, c))))
	p.Rates = rates
	timed := x.csr(t, mmchain.Follow(must(plan.Price(p, c))))
	expectEqual(t, "the chain", chain(t, timed), chain(t, plain))
	if built := timed.Plan(); built.Pass.Seconds <= 0 || built.BuildSeconds <= 0 || plain.Plan().Pass.Seconds != 0 {
		t.Errorf("got\n%v", built)
	}
}

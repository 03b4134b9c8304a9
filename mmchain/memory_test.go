package mmchain_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

// chain returns XᵀX·v for a fixed v.
func chain[T blas.Float](t testing.TB, op *mmchain.Operator[T]) []T {
	t.Helper()
	_, cols := op.Dims()
	dst := make([]T, cols)
	check(t, op.XtXv(t.Context(), dst, fill(rand.New(rand.NewPCG(1, 1)), cols, normal[T])))
	return dst
}

func leastMemory(t testing.TB, err error) int64 {
	t.Helper()
	noFit, ok := errors.AsType[*plan.NoFitError](err)
	if !ok {
		t.Fatalf("got %v, want a NoFitError", err)
	}
	return noFit.LeastMemory
}

func TestSameBitsWhereverTheBlocksAre(t *testing.T) {
	setThreads(t, 2)
	x, dir := large(normal[float64]), t.TempDir()
	resident := x.fromRows(t)
	want, least := chain(t, resident), tighten(t, resident, 0).PeakBytes
	for limit, strategy := range map[int64]plan.Strategy{least: plan.OnDisk, least + 3<<20: plan.PartlyOnDisk, least + 30<<20: plan.InMemory} {
		spilled := x.fromRows(t, mmchain.MemoryLimit(limit), mmchain.SpillDir(dir))
		check(t, resident.Replan(t.Context(), mmchain.MemoryLimit(limit)))
		for _, op := range []*mmchain.Operator[float64]{spilled, resident} {
			if p := op.Plan(); p.Candidate.Strategy != strategy || p.PeakBytes > limit || (len(p.Rejected) == 0) != (strategy == plan.InMemory) {
				t.Errorf("want %s within %d bytes, got\n%v", strategy, limit, p)
			}
			expectEqual(t, string(strategy), chain(t, op), want)
		}
	}
	if names := must(os.ReadDir(dir)); len(names) > 0 && runtime.GOOS != "windows" {
		t.Errorf("the spill files have names: %v", names)
	}
}

func TestLateColumnsPushBlocksToDisk(t *testing.T) {
	setThreads(t, 2)
	random := rand.New(rand.NewPCG(1, 2))
	narrow := large(smallInteger[float64])
	x := narrow.above(newFixture(random, 3, 100_000, every(50), smallInteger[float64]))
	limit := narrow.fromRows(t).Plan().PeakBytes + 1<<20
	op := closing(t, must(mmchain.FromRows(t.Context(), x.stream(), mmchain.MemoryLimit(limit))))
	if p := op.Plan(); p.Candidate.Strategy != plan.PartlyOnDisk || p.PeakBytes > limit {
		t.Errorf("got\n%v", p)
	}
	if _, x.cols = op.Dims(); x.cols != int(slices.Max(x.index))+1 {
		t.Errorf("%d columns", x.cols)
	}
	checkApply(t, x, op, fill(random, x.cols, smallInteger[float64]), 1)
}

func TestTheErrorGivesTheLeastMemory(t *testing.T) {
	x, path := large(normal[float64]), t.TempDir()+"/x"
	csr := must(sparse.NewCSR(x.rows, x.cols, x.rowPtr, x.index, x.values))
	check(t, x.csr(t).Save(t.Context(), path, nil))
	for name, build := range map[string]func(mmchain.Option) (*mmchain.Operator[float64], error){
		"borrowed": func(o mmchain.Option) (*mmchain.Operator[float64], error) {
			return mmchain.FromCSR(t.Context(), csr, o)
		},
		"packed": func(o mmchain.Option) (*mmchain.Operator[float64], error) {
			return mmchain.FromCSR(t.Context(), csr, o, mmchain.Packed())
		},
		"opened": func(o mmchain.Option) (*mmchain.Operator[float64], error) {
			return mmchain.Open[float64](t.Context(), path, o)
		},
	} {
		for kind, within := range map[string]func(int64) mmchain.Option{
			"limit": mmchain.MemoryLimit, "budget": func(n int64) mmchain.Option { return mmchain.Budget(budget.New("b", n)) },
		} {
			t.Run(name+" "+kind, func(t *testing.T) {
				_, err := build(within(1000))
				least := leastMemory(t, err)
				if _, err = build(within(least - 1)); leastMemory(t, err) != least {
					t.Errorf("got %v, want %d again", err, least)
				}
				op, err := build(within(least))
				check(t, err)
				chain(t, closing(t, op))
			})
		}
	}
}

func TestAPlanFromNumbersIsAnUpperBound(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		upTo := func(bits int) int { return random.IntN(1 << random.IntN(bits+1)) }
		rows, cols, lengthBits, width, height := upTo(13), upTo(17), random.IntN(18), 1+upTo(4), 1+upTo(14)
		rows = min(rows, 1<<18>>lengthBits)
		length := []func(int) int{func(int) int { return upTo(lengthBits) }, every(1 << lengthBits), func(i int) int { return i % 2 << lengthBits }}[seed%3]
		x := newFixture(random, rows, cols, length, normal[float32])
		options := []mmchain.Option{mmchain.MaxRightColumns(width), mmchain.MaxBlockRows(height), mmchain.MaxCalls(2)}
		spilled := x.fromRows(t, options...)
		tighten(t, spilled, 0)
		for _, op := range []*mmchain.Operator[float32]{x.fromRows(t, options...), x.csr(t, options...), spilled} {
			built := op.Plan()
			numbers := built.Problem
			numbers.Census, numbers.MaxBlockRows, numbers.Limits.Memory = plan.Census{}, height, plan.Unlimited
			if bound := must(plan.Price(numbers, built.Candidate)); bound.PeakBytes < built.PeakBytes || bound.Matrix.Total() < built.Matrix.Total() {
				t.Fatalf("seed %d: the bound\n%v\nis less than\n%v", seed, bound, built)
			}
			check(t, op.Close())
		}
	}
}

func TestAnOperatorHoldsItsPlanOfABudget(t *testing.T) {
	x, b := large(normal[float64]), budget.New("service", 1<<30)
	for _, op := range []func() *mmchain.Operator[float64]{
		func() *mmchain.Operator[float64] {
			return x.fromRows(t, mmchain.Budget(b), mmchain.CallerMemory(8, 16))
		},
		func() *mmchain.Operator[float64] { return x.csr(t, mmchain.Budget(b), mmchain.Packed()) },
		func() *mmchain.Operator[float64] { return x.dense(t, mmchain.Budget(b)) },
	} {
		op := op()
		if p, used := op.Plan(), b.Status().Used; used != p.PeakBytes-p.SourceBytes {
			t.Errorf("%d bytes are reserved for\n%v", used, p)
		}
		check(t, op.Close())
	}
	failed := errors.New("the source failed")
	_, err := mmchain.FromRows(t.Context(), func(yield func(sparse.Vector[float64], error) bool) {
		x.stream()(yield)
		yield(sparse.Vector[float64]{}, failed)
	}, mmchain.Budget(b))
	expectError(t, err, failed, "")
	func() {
		defer func() { _ = recover() }()
		_, _ = mmchain.FromRows(t.Context(), func(func(sparse.Vector[float64], error) bool) { panic(failed) }, mmchain.Budget(b))
	}()
	if used := b.Status().Used; used != 0 {
		t.Errorf("%d bytes are still reserved", used)
	}
}

func TestALostOperatorGivesBackItsReservation(t *testing.T) {
	b := budget.New("service", 1<<30)
	must(mmchain.FromRows(t.Context(), small().stream(), mmchain.Budget(b)))
	for tries := 0; b.Status().Used > 0; tries++ {
		if runtime.GC(); tries == 5000 {
			t.Fatal("it is still reserved")
		}
		time.Sleep(time.Millisecond)
	}
}

// Another job takes the whole budget, before the first row or once most rows are in memory.
func TestAnOperatorWaitsWithNothingReserved(t *testing.T) {
	setThreads(t, 1)
	x := large(normal[float64]).above(newFixture(rand.New(rand.NewPCG(1, 2)), 3, 1_000_000, every(50), normal[float64]))
	want := chain(t, x.fromRows(t))
	for _, takenAt := range []int{0, x.rows - 3} {
		synctest.Test(t, func(t *testing.T) {
			b := budget.New("service", 100<<20)
			var other *budget.Reservation
			var op *mmchain.Operator[float64]
			var built sync.WaitGroup
			if takenAt == 0 {
				other = must(b.TryReserve(b.Headroom()))
			}
			built.Go(func() {
				op = must(mmchain.FromRows(t.Context(), func(yield func(sparse.Vector[float64], error) bool) {
					i := 0
					for row := range x.stream() {
						if i++; i == takenAt {
							other = must(b.TryReserve(b.Headroom()))
						}
						yield(row, nil)
					}
				}, mmchain.Budget(b)))
			})
			synctest.Wait()
			if s := b.Status(); s.Waiting != 1 || s.Used != other.Bytes() {
				t.Fatalf("got %+v, with %d bytes for the other job", s, other.Bytes())
			}
			other.Release()
			built.Wait()
			_, cols := op.Dims()
			expectEqual(t, "XtXv", chain(t, closing(t, op)), want[:cols])
		})
	}
}

func TestWaitingForABudgetCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := budget.New("service", 100<<20)
		defer must(b.TryReserve(b.Headroom())).Release()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		_, err := mmchain.FromRows(ctx, small().stream(), mmchain.Budget(b))
		expectError(t, err, context.DeadlineExceeded, "")
	})
}

func TestCallsBeyondThePlanWait(t *testing.T) {
	setThreads(t, 1)
	for _, test := range []struct {
		options []mmchain.Option
		tight   bool
		calls   int
	}{{[]mmchain.Option{mmchain.MaxCalls(2)}, false, 2}, {nil, false, 4}, {nil, true, 1}} {
		synctest.Test(t, func(t *testing.T) {
			op, v := small().fromRows(t, test.options...), blas.NewMatrix[float64](2, 1)
			if test.tight {
				tighten(t, op, 0)
			}
			entered, finish := make(chan struct{}, 9), make(chan struct{})
			hold := func(int, matrix, []float64) error { entered <- struct{}{}; <-finish; return nil }
			var callers sync.WaitGroup
			for range 6 {
				callers.Go(func() { check(t, op.Apply(t.Context(), matrix{}, v, nil, hold)) })
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			synctest.Wait()
			expectError(t, op.Apply(ctx, matrix{}, v, nil, hold), context.DeadlineExceeded, "")
			expectError(t, op.Replan(ctx), context.DeadlineExceeded, "")
			if len(entered) != test.calls || op.Plan().Problem.Calls != test.calls {
				t.Errorf("%d calls run and %d are planned, want %d", len(entered), op.Plan().Problem.Calls, test.calls)
			}
			close(finish)
			if callers.Wait(); len(entered) != 6 {
				t.Errorf("%d calls ran", len(entered))
			}
		})
	}
}

func TestCallsWiderThanThePlan(t *testing.T) {
	apply := func(op *mmchain.Operator[float64], width int) error {
		return op.Apply(t.Context(), blas.NewMatrix[float64](2, width), blas.NewMatrix[float64](2, width), nil, nil)
	}
	expectError(t, apply(small().csr(t, mmchain.MaxRightColumns(2)), 3), mmchain.ErrShape, "MaxRightColumns is 2")

	op := small().fromRows(t)
	before := tighten(t, op, 0)
	expectError(t, apply(op, 3), plan.ErrNoFit, "3 right-hand columns")
	check(t, op.Replan(t.Context(), mmchain.MemoryLimit(plan.Unlimited)))
	if check(t, apply(op, 3)); op.Plan().Problem.RightColumns != 3 || op.Plan().PeakBytes <= before.PeakBytes {
		t.Errorf("got\n%v", op.Plan())
	}
	expectError(t, op.Replan(t.Context(), mmchain.Packed()), mmchain.ErrOption, "Replan takes only")
}

func TestReplanningDuringCalls(t *testing.T) {
	setThreads(t, 2)
	random := rand.New(rand.NewPCG(1, 2))
	op := newFixture(random, 20_000, 70, func(int) int { return random.IntN(24) }, normal[float64]).fromRows(t)
	want := chain(t, op)
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() {
			for range 4 {
				if !slices.Equal(chain(t, op), want) {
					t.Error("the result changed")
				}
			}
		})
	}
	for range 3 {
		if err := op.Replan(t.Context(), mmchain.MemoryLimit(leastMemory(t, op.Replan(t.Context(), mmchain.MemoryLimit(0))))); !errors.Is(err, plan.ErrNoFit) {
			check(t, err) // the plan may have grown by a call meanwhile
		}
		check(t, op.Replan(t.Context(), mmchain.MemoryLimit(plan.Unlimited)))
	}
	callers.Wait()
}

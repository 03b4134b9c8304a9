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

	"github.com/ballast/ballast/backend"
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

// diskDir is t.TempDir on a disk, even where /tmp is tmpfs.
func diskDir(t *testing.T) string {
	if runtime.GOOS != "linux" {
		return t.TempDir()
	}
	dir := must(os.MkdirTemp("/var/tmp", "ballast-test"))
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	return dir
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
	x, dir := large(normal[float64]), diskDir(t)
	resident := x.fromRows(t)
	onDisk := plan.Candidate{Method: plan.Fused, Layout: plan.Packed, Strategy: plan.OnDisk}
	problem := resident.Plan().Problem
	problem.Census.ResidentBytes = 0
	want, least := chain(t, resident), must(plan.Price(problem, onDisk)).PeakBytes // on both threads
	for limit, strategy := range map[int64]plan.Strategy{least: plan.OnDisk, least + 3<<20: plan.PartlyOnDisk, least + 30<<20: plan.InMemory} {
		spilled := x.fromRows(t, mmchain.MemoryLimit(limit), mmchain.SpillDir(dir))
		check(t, resident.Replan(t.Context(), mmchain.MemoryLimit(limit)))
		for _, op := range []*mmchain.Operator[float64]{spilled, resident} {
			if p := op.Plan(); p.Candidate.Strategy != strategy || p.PeakBytes > limit || (len(p.Rejected) == 0) != (strategy == plan.InMemory) {
				t.Errorf("want %s within %d bytes, got\n%v", strategy, limit, p)
			}
			expectHelpers(t, string(strategy), func() { expectEqual(t, string(strategy), chain(t, op), want) })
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
		operators := []*mmchain.Operator[float32]{x.fromRows(t, options...), x.csr(t, options...), spilled}
		if rows*cols < 1<<18 {
			operators = append(operators, x.dense(t, options...), x.dense(t, append(options, mmchain.Packed())...))
		}
		for _, op := range operators {
			built := op.Plan()
			numbers := plan.Problem{
				X: plan.Shape{Rows: int64(rows), Cols: int64(cols), NonZeros: int64(len(x.index)), Element: plan.Float32}, Source: built.Problem.Source,
				RightColumns: width, MaxBlockRows: height, Calls: 2, Threads: backend.Current().Threads,
				Limits: plan.Limits{Memory: plan.Unlimited, Disk: plan.Unlimited},
			}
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
					for row, err := range x.stream() {
						if i++; i == takenAt {
							other = must(b.TryReserve(b.Headroom()))
						}
						yield(row, err)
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

// Another job takes the rest of the budget for a while.
func TestAShortageDuringTheRows(t *testing.T) {
	setThreads(t, 1)
	x := large(normal[float64])
	build := func(from, to int, bytesPerRow int64) (*mmchain.Operator[float64], error) {
		b, i := budget.New("service", 1<<30), 0
		var other *budget.Reservation
		return mmchain.FromRows(t.Context(), func(yield func(sparse.Vector[float64], error) bool) {
			for row, err := range x.stream() {
				switch i++; i {
				case from:
					other = must(b.TryReserve(b.Headroom()))
				case to:
					other.Release()
				}
				if !yield(row, err) {
					return
				}
			}
		}, mmchain.Budget(b), mmchain.CallerMemory(bytesPerRow, 0))
	}
	if p := closing(t, must(build(30_000, 50_000, 0))).Plan(); p.Candidate.Strategy != plan.InMemory {
		t.Errorf("the spilled blocks did not come back:\n%v", p)
	}
	// To wait, it would have to leave the caller's vectors unreserved.
	_, err := build(30_000, x.rows+1, 1000)
	expectError(t, err, budget.ErrBusy, "service")
}

func TestSavingABorrowedMatrixIsReservedFor(t *testing.T) {
	b, path, most := budget.New("service", 1<<30), t.TempDir()+"/x", int64(0)
	x := newFixture(rand.New(rand.NewPCG(1, 2)), 1, 200_000, every(200_000), normal[float64])
	op := x.dense(t, mmchain.Budget(b), mmchain.Progress(func(mmchain.Status) { most = max(most, b.Status().Used) }))
	before := b.Status().Used
	if check(t, op.Save(t.Context(), path, nil)); most < before+12*200_000 || b.Status().Used != before {
		t.Errorf("%d bytes were reserved before, %d during and %d after", before, most, b.Status().Used)
	}
	tighten(t, op, 0)
	expectError(t, op.Save(t.Context(), path, nil), plan.ErrNoFit, path)
}

func TestAPlanCanBeAskedWhatIf(t *testing.T) {
	setThreads(t, 2)
	op := large(normal[float64]).fromRows(t)
	problem := op.Plan().Problem
	problem.RightColumns, problem.Limits.Memory = 9, op.Plan().PeakBytes+5<<20
	want := must(plan.Choose(problem))
	check(t, op.Replan(t.Context(), mmchain.MaxRightColumns(9), mmchain.MemoryLimit(problem.Limits.Memory)))
	if got := op.Plan(); got.Memory.Accumulators != want.Memory.Accumulators || got.Candidate != want.Candidate {
		t.Errorf("got\n%v\nwant\n%v", got, want)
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
			check(t, op.Replan(t.Context(), mmchain.MaxCalls(1)))
			check(t, op.Apply(t.Context(), matrix{}, v, nil, func(int, matrix, []float64) error {
				ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
				defer cancel()
				expectError(t, op.Apply(ctx, matrix{}, v, nil, nil), context.DeadlineExceeded, "")
				return nil
			}))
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
	tighten(t, op, 0)
	check(t, apply(op, 3))
	manySums := func(n int) error {
		return op.Apply(t.Context(), matrix{}, blas.NewMatrix[float64](2, 1), make([]float64, n), nil)
	}
	expectError(t, manySums(5000), plan.ErrNoFit, "5000 sums")
	check(t, op.Replan(t.Context(), mmchain.MemoryLimit(plan.Unlimited), mmchain.MaxSums(5000)))
	tighten(t, op, 0)
	check(t, manySums(5000))
	expectError(t, manySums(5001), mmchain.ErrShape, "MaxSums is 5000")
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

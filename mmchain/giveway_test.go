package mmchain_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

func resident[T blas.Float](op *mmchain.Operator[T]) int64 { return op.Plan().Memory.Resident.Total() }

// If the second waited for the first to close, the bubble would report a deadlock.
func TestATestSetAfterATrainingSetThatSpills(t *testing.T) {
	setThreads(t, 1)
	x, test := large(normal[float64]), newFixture(rand.New(rand.NewPCG(3, 4)), 1000, 70, every(10), normal[float64])
	want := chain(t, x.fromRows(t))
	synctest.Test(t, func(t *testing.T) {
		b := budget.New("job", 7<<20)
		train := x.fromRows(t, mmchain.Budget(b))
		before := train.Plan()
		chain(t, test.fromRows(t, mmchain.Budget(b)))
		if before.DiskBytes == 0 || train.Plan().DiskBytes <= before.DiskBytes || b.Status().Used > 7<<20 {
			t.Errorf("the plan was\n%v\nand is\n%v", before, train.Plan())
		}
		expectEqual(t, "afterwards", chain(t, train), want)
	})
}

func TestBlocksGiveWayByPriorityAndComeBack(t *testing.T) {
	setThreads(t, 2)
	x, root := large(normal[float64]), budget.New("root", 64<<20)
	low, high := root.Child("low", budget.Unlimited), root.Child("high", budget.Unlimited)
	high.SetPriority(1)
	first, second := x.fromRows(t, mmchain.Budget(high)), x.fromRows(t, mmchain.Budget(low))
	want, whole, used := chain(t, second), resident(first), root.Status().Used

	_, err := root.TryReserve(root.Ceiling() - 1<<10)
	if expectError(t, err, budget.ErrBusy, "root"); root.Status().Used != used {
		t.Errorf("blocks moved for a request that could not fit: %+v", root.Status())
	}
	byHand := must(root.TryReserve(root.Headroom() + whole/2))
	if resident(first) != whole || resident(second) > whole*3/4 || resident(second) < whole/4 {
		t.Errorf("of %d bytes, %d of high priority are in memory, and %d of low", whole, resident(first), resident(second))
	}
	if check(t, byHand.TryGrow(whole*5/4)); resident(second) != 0 || resident(first) == whole {
		t.Errorf("%d of high priority are in memory, and %d of low", resident(first), resident(second))
	}
	expectEqual(t, "from disk", chain(t, second), want)

	byHand.Release()
	expectEqual(t, "back in memory", chain(t, first), want)
	if resident(first) != whole || resident(second) != 0 {
		t.Errorf("%d bytes of the one in use came back, and %d of the other", resident(first), resident(second))
	}
	if chain(t, second); root.Status().Used != used {
		t.Errorf("%d bytes are reserved, want %d again", root.Status().Used, used)
	}
	if high.SetLimit(high.Status().Used - whole/2); resident(first) > whole*3/4 || resident(second) != whole {
		t.Errorf("after a lower limit, %d bytes are in memory under it, and %d beside it", resident(first), resident(second))
	}
}

func TestBlocksGiveWayDuringTheirOwnPass(t *testing.T) {
	setThreads(t, 1)
	x, b := large(normal[float64]), budget.New("job", 32<<20)
	op, v := x.fromRows(t, mmchain.Budget(b)), padded(70, 2, fill(rand.New(rand.NewPCG(1, 1)), 140, normal[float64]))
	want, got, whole := blas.NewMatrix[float64](70, 2), blas.NewMatrix[float64](70, 2), resident(op)
	check(t, op.Apply(t.Context(), want, v, nil, nil))
	check(t, op.Apply(t.Context(), got, v, nil, func(firstRow int, _ matrix, _ []float64) (err error) {
		if firstRow > x.rows*3/4 && resident(op) == whole {
			_, err = b.TryReserve(b.Headroom() + whole*3/4)
		}
		return err
	}))
	if expectEqual(t, "Apply", got.Data, want.Data); resident(op) > whole/2 {
		t.Errorf("%d bytes of %d are still in memory", resident(op), whole)
	}
}

func TestBlocksComeAndGoUnderRunningPasses(t *testing.T) {
	setThreads(t, 2)
	random, b := rand.New(rand.NewPCG(1, 2)), budget.New("job", 32<<20)
	x := newFixture(random, 12_000, 70, func(int) int { return random.IntN(24) }, normal[float64])
	operators := []*mmchain.Operator[float64]{x.fromRows(t, mmchain.Budget(b), mmchain.MaxCalls(2)), x.fromRows(t, mmchain.Budget(b))}
	want, whole, free := chain(t, operators[0]), resident(operators[0]), b.Headroom()
	var callers sync.WaitGroup
	for i := range 4 {
		callers.Go(func() {
			for range 10 {
				if !slices.Equal(chain(t, operators[i%2]), want) {
					t.Error("the result changed")
				}
			}
		})
	}
	for range 20 {
		if r, err := b.TryReserve(free + random.Int64N(whole)); err == nil {
			chain(t, operators[0])
			r.Release()
		} else if !errors.Is(err, budget.ErrBusy) { // the second operator may have planned for more calls
			t.Error(err)
		}
	}
	callers.Wait()
}

func TestBlocksThatCannotBeWrittenStay(t *testing.T) {
	b := budget.New("job", 32<<20)
	absent := diskDir(t) + "/absent"
	op := large(normal[float64]).fromRows(t, mmchain.Budget(b), mmchain.SpillDir(absent))
	want, used := chain(t, op), b.Status().Used
	_, err := b.TryReserve(b.Headroom() + 1<<20)
	if expectError(t, err, budget.ErrBusy, "job"); b.Status().Used != used {
		t.Errorf("%d bytes are reserved, want %d", b.Status().Used, used)
	}
	check(t, os.Mkdir(absent, 0o700))
	must(b.TryReserve(b.Headroom() + 1<<20))
	expectEqual(t, "afterwards", chain(t, op), want)
}

func TestBehindAWaiterAnOperatorTradesItsOwnBlocks(t *testing.T) {
	setThreads(t, 1)
	x := large(normal[float64])
	synctest.Test(t, func(t *testing.T) {
		b, row := budget.New("job", 32<<20), 0
		byHand := must(b.TryReserve(10 << 20))
		op := closing(t, must(mmchain.FromRows(t.Context(), func(yield func(sparse.Vector[float64], error) bool) {
			for next, err := range x.stream() {
				if row++; row == x.rows*3/4 {
					go func() { _, _ = b.Reserve(t.Context(), 30<<20) }() // until the test ends
					synctest.Wait()
				}
				if !yield(next, err) {
					return
				}
			}
		}, mmchain.Budget(b), mmchain.CallerMemory(8, 0))))
		check(t, op.Replan(t.Context(), mmchain.MaxRightColumns(2)))
		if b.Status().Waiting != 1 || byHand.Bytes() != 10<<20 {
			t.Errorf("got %+v", b.Status())
		}
	})
}

func TestAWideCallPushesOutItsOwnBlocks(t *testing.T) {
	setThreads(t, 2)
	x := large(smallInteger[float64])
	limit := x.fromRows(t).Plan().PeakBytes + 1<<20
	for _, option := range []mmchain.Option{mmchain.MemoryLimit(limit), mmchain.Budget(budget.New("job", limit))} {
		op := x.fromRows(t, option)
		checkApply(t, x, op, fill(rand.New(rand.NewPCG(1, 1)), 3*x.cols, smallInteger[float64]), 3)
		if p := op.Plan(); p.DiskBytes == 0 || p.PeakBytes > limit {
			t.Errorf("got\n%v", p)
		}
	}
}

func TestFewerThreadsBeforeARefusal(t *testing.T) {
	const limit = 16 << 20
	if testing.Short() {
		t.Skip("this takes millions of entries")
	}
	x := newFixture(rand.New(rand.NewPCG(1, 2)), 150_000, 200_000, every(20), normal[float64])
	setThreads(t, 1)
	want := chain(t, x.fromRows(t))
	setThreads(t, 64)
	for _, option := range []mmchain.Option{mmchain.MemoryLimit(limit), mmchain.Budget(budget.New("job", limit))} {
		op := x.fromRows(t, option)
		expectEqual(t, "XtXv", chain(t, op), want)
		if p := op.Plan(); p.Problem.Threads < 2 || p.Problem.Threads == 64 || p.PeakBytes > limit {
			t.Errorf("got %d threads, and\n%v", p.Problem.Threads, p)
		}
	}
}

func TestALimitLoweredUnderAWaitingConstructor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := budget.New("service", 100<<20)
		defer must(b.TryReserve(b.Headroom())).Release()
		var built sync.WaitGroup
		built.Go(func() {
			_, err := mmchain.FromDense(t.Context(), blas.NewMatrix[float64](10, 10), mmchain.Packed(), mmchain.Budget(b))
			if _, ok := errors.AsType[*plan.NoFitError](err); !ok {
				t.Errorf("got %v, want a NoFitError", err)
			}
		})
		synctest.Wait()
		b.SetLimit(1000)
		built.Wait()
	})
}

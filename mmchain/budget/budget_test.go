package budget

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
)

func mustReserve(t *testing.T, b *Budget, bytes int64) *Reservation {
	t.Helper()
	r, err := b.TryReserve(bytes)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func expectStatus(t *testing.T, b *Budget, want Status) {
	t.Helper()
	if got := b.Status(); got != want {
		t.Errorf("%s is %+v, want %+v", b.Name(), got, want)
	}
}

func expectError(t *testing.T, err error, want Error) {
	t.Helper()
	if got, ok := errors.AsType[*Error](err); !ok || *got != want || !errors.Is(err, want.Err) {
		t.Errorf("got %v, want %v", err, &want)
	}
}

// request is a call of Reserve in a synctest bubble.
type request struct {
	*Reservation
	err    error
	cancel context.CancelFunc
}

func ask(t *testing.T, b *Budget, bytes int64) *request {
	ctx, cancel := context.WithCancel(t.Context())
	r := &request{cancel: cancel}
	go func() { r.Reservation, r.err = b.Reserve(ctx, bytes) }()
	synctest.Wait()
	return r
}

func (r *request) granted() bool {
	synctest.Wait()
	return r.Reservation != nil
}

func TestEveryLimitAboveCounts(t *testing.T) {
	root := New("root", 100)
	a, b := root.Child("a", 70), root.Child("b", Unlimited)
	job := a.Child("job", 90)
	mustReserve(t, job, 60)
	mustReserve(t, b, 35)
	expectStatus(t, job, Status{Limit: 90, Used: 60, Headroom: 5})
	expectStatus(t, root, Status{Limit: 100, Used: 95, Headroom: 5})

	_, err := job.TryReserve(6)
	expectError(t, err, Error{"job", 6, 5, ErrBusy})
	_, err = job.Reserve(t.Context(), 71)
	expectError(t, err, Error{"a", 71, 70, ErrTooLarge})
	if _, err = job.Reserve(t.Context(), -1); !errors.Is(err, ErrNegative) {
		t.Errorf("a negative request gave %v", err)
	}
}

func TestResizing(t *testing.T) {
	root := New("root", 100)
	r, other := mustReserve(t, root, 40), mustReserve(t, root, 30)
	expectError(t, r.TryGrow(31), Error{"root", 31, 30, ErrBusy})
	expectError(t, r.TryGrow(61), Error{"root", 101, 100, ErrTooLarge})
	expectError(t, r.TryGrow(Unlimited), Error{"root", Unlimited, 100, ErrTooLarge})
	if err := r.TryGrow(30); err != nil {
		t.Fatal(err)
	}
	r.ShrinkTo(80)
	r.ShrinkTo(10)
	other.Release()
	other.Release()
	expectStatus(t, root, Status{Limit: 100, Used: 10, Headroom: 90})
	if err := other.TryGrow(1); !errors.Is(err, ErrReleased) || r.Bytes() != 10 || other.Bytes() != 0 {
		t.Errorf("got %v, with %d and %d bytes", err, r.Bytes(), other.Bytes())
	}
}

func TestOrderIsPriorityThenUseThenArrival(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		root := New("root", 12)
		busy, idle, urgent := root.Child("busy", 12), root.Child("idle", 12), root.Child("urgent", 12)
		mustReserve(t, busy, 1)
		mustReserve(t, urgent, 1)
		held := mustReserve(t, root, 10)
		requests := []*request{ask(t, busy, 10), ask(t, idle, 10), ask(t, idle, 10), ask(t, urgent, 10)}
		urgent.SetPriority(1)
		for _, next := range []int{3, 1, 2, 0} {
			if held.Release(); !requests[next].granted() {
				t.Fatalf("request %d was not next", next)
			}
			held = requests[next].Reservation
		}
	})
}

func TestNothingOvertakesTheHead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		root := New("root", 100)
		held := mustReserve(t, root, 50)
		large, small := ask(t, root, 60), ask(t, root, 1)
		_, err := root.TryReserve(1)
		expectError(t, err, Error{"root", 1, 0, ErrBusy})
		expectError(t, held.TryGrow(1), Error{"root", 1, 0, ErrBusy})
		expectStatus(t, root, Status{Limit: 100, Used: 50, Headroom: 50, Waiting: 2})
		if large.cancel(); !small.granted() || !errors.Is(large.err, context.Canceled) {
			t.Errorf("cancelling the head gave %v, and the next has %v", large.err, small.Reservation)
		}
	})
}

func TestChangingALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		root := New("root", 100)
		held := mustReserve(t, root, 80)
		large, small := ask(t, root, 60), ask(t, root, 30)
		root.SetLimit(50)
		synctest.Wait()
		expectError(t, large.err, Error{"root", 60, 50, ErrTooLarge})
		expectStatus(t, root, Status{Limit: 50, Used: 80, Waiting: 1})
		if root.SetLimit(110); !small.granted() || held.Bytes() != 80 {
			t.Errorf("after raising the limit: %+v", root.Status())
		}
	})
}

// queueUp has n goroutines wait for one byte, each in a budget of its own or all in one, and lets them through.
// It returns the order in which they were served.
func queueUp(n int, apart bool) (order []int) {
	root := New("root", 1)
	gate, _ := root.TryReserve(1)
	var waiters sync.WaitGroup
	for i := range n {
		b := root
		if apart {
			b = root.Child("job", 1)
		}
		waiters.Go(func() {
			r, _ := b.Reserve(context.Background(), 1)
			order = append(order, i)
			r.Release()
		})
		for root.Status().Waiting <= i {
			runtime.Gosched()
		}
	}
	gate.Release()
	waiters.Wait()
	return order
}

func TestManyWaitersAreServedByArrival(t *testing.T) {
	n := 20_000
	if testing.Short() {
		n = 1000
	}
	for _, apart := range []bool{false, true} {
		if order := queueUp(n, apart); len(order) != n || !slices.IsSorted(order) {
			t.Errorf("%d were served, or not in order; apart: %v", len(order), apart)
		}
	}
}

func BenchmarkWaiters(b *testing.B) {
	for _, apart := range []bool{false, true} {
		for _, n := range []int{2000, 20_000} {
			b.Run(fmt.Sprintf("apart=%v/%d", apart, n), func(b *testing.B) {
				for b.Loop() {
					queueUp(n, apart)
				}
			})
		}
	}
}

func TestDefaultFollowsTheMemoryLimit(t *testing.T) {
	const limit = 512 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(limit))
	before := Default().Headroom()
	ballast := make([]byte, limit/4)
	if after := Default().Headroom(); before < limit/2 || before > limit-limit/16 || after > before-limit/8 {
		t.Errorf("the headroom is %d, and %d with %d bytes more in use", before, after, len(ballast))
	}
	runtime.KeepAlive(ballast)
}

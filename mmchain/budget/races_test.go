package budget

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

// during runs watch again and again while each of n goroutines runs work.
func during(n int, work func(i int, random *rand.Rand), watch func()) {
	var workers, watcher sync.WaitGroup
	var ended atomic.Bool
	for i := range n {
		workers.Go(func() { work(i, rand.New(rand.NewPCG(uint64(i), 1))) })
	}
	watcher.Go(func() {
		for watch(); !ended.Load(); runtime.Gosched() {
			watch()
		}
	})
	workers.Wait()
	ended.Store(true)
	watcher.Wait()
}

// YARN-2925: headroom was computed from fields that another thread was changing.
func TestHeadroomIsAlwaysConsistent(t *testing.T) {
	root := New("root", 1000)
	only := root.Child("only", 2000)
	during(4, func(_ int, random *rand.Rand) {
		for range 1000 {
			only.SetLimit(500 + random.Int64N(1000))
			if r, err := only.TryReserve(random.Int64N(400)); err == nil {
				runtime.Gosched()
				r.Release()
			}
		}
	}, func() {
		if s := only.Status(); s.Headroom != max(0, min(s.Limit, 1000)-s.Used) {
			t.Errorf("%+v", s)
		}
	})
}

// YARN-6901: the lock-free setter that was proposed there lost updates.
func TestSettersLoseNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const last = 200
		root := New("root", Unlimited)
		var children []*Budget
		var requests []*request
		for range 4 {
			child := root.Child("child", last)
			mustReserve(t, child, last)
			children, requests = append(children, child), append(requests, ask(t, child, last))
		}
		during(2*len(children), func(i int, _ *rand.Rand) {
			for step := 1; step <= last; step++ {
				if i%2 == 0 {
					children[i/2].SetLimit(int64(last + step))
				} else {
					children[i/2].SetPriority(step)
				}
			}
		}, func() { root.Status() })
		for i, child := range children {
			expectStatus(t, child, Status{Limit: 2 * last, Priority: last, Used: 2 * last})
			if !requests[i].granted() {
				t.Errorf("waiter %d was lost", i)
			}
		}
	})
}

// YARN-10178: queues were sorted on usage that changed during the sort.
func TestOrderHoldsWhileUsageChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Budget i always uses more than i·band, and at most (i+1)·band. Only one turn fits at a time.
		const budgets, band, turn = 8, 200, 1 << 20
		root := New("root", turn+turn/2)
		gate := mustReserve(t, root, turn)
		var children []*Budget
		var held []*Reservation
		for i := range int64(budgets) {
			child := root.Child("child", Unlimited)
			children, held = append(children, child), append(held, mustReserve(t, child, (i+1)*band))
		}
		var next atomic.Int32
		for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(budgets) {
			go func() {
				r, err := children[i].Reserve(t.Context(), turn)
				if place := next.Add(1) - 1; err != nil || int(place) != i {
					t.Errorf("budget %d came in place %d, with %v", i, place, err)
				}
				r.Release()
			}()
			synctest.Wait()
		}
		during(budgets, func(i int, _ *rand.Rand) {
			for step := range int64(band) {
				if held[i].ShrinkTo(int64(i+1)*band - step); i == 0 && step == band/4 {
					gate.Release()
				}
			}
		}, func() { root.Status() })
		if synctest.Wait(); next.Load() != budgets {
			t.Errorf("%d of %d were served", next.Load(), budgets)
		}
	})
}

func TestNoGrantExceedsALimit(t *testing.T) {
	root := New("root", 1000)
	all := []*Budget{root, root.Child("a", 700), root.Child("b", 500), root.Child("c", 90)}
	held := make([]atomic.Int64, len(all)) // never more than is really reserved
	var grants atomic.Int64
	during(1000, func(i int, random *rand.Rand) {
		which := 1 + i%3
		count := func(bytes int64) {
			for _, k := range []int{0, which} {
				if total := held[k].Add(bytes); total > all[k].Status().Limit {
					t.Errorf("%s has granted %d", all[k].Name(), total)
				}
			}
		}
		for range 3 {
			ctx, cancel := context.WithCancel(t.Context())
			if random.IntN(3) == 0 {
				go cancel()
			}
			r, err := all[which].Reserve(ctx, random.Int64N(100))
			if cancel(); err != nil {
				if !errors.Is(err, context.Canceled) && !errors.Is(err, ErrTooLarge) {
					t.Error(err)
				}
				continue
			}
			grants.Add(1)
			count(r.Bytes())
			runtime.Gosched()
			if more := random.Int64N(50); r.TryGrow(more) == nil {
				count(more)
			}
			count(r.Bytes()/2 - r.Bytes())
			r.ShrinkTo(r.Bytes() / 2)
			count(-r.Bytes())
			r.Release()
		}
	}, func() {
		for _, b := range all {
			if s := b.Status(); s.Used < 0 || s.Used > s.Limit {
				t.Errorf("%s is %+v", b.Name(), s)
			}
		}
	})
	for _, b := range all {
		if s := b.Status(); s.Used != 0 || s.Waiting != 0 || grants.Load() < 1500 {
			t.Errorf("after %d grants, %s is %+v", grants.Load(), b.Name(), s)
		}
	}
}

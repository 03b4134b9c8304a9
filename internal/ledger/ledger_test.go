package ledger

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
)

func reserve(t *testing.T, b *Budget, bytes int64) *Reservation {
	t.Helper()
	r := b.Empty()
	if err := r.Grow(t.Context(), bytes, Room); err != nil {
		t.Fatal(err)
	}
	return r
}

// YARN-6901: a getter took a lock out of order.
func TestGettersTakeNoLock(t *testing.T) {
	root := New("root", Unlimited)
	child := root.Child("child", 5)
	r := reserve(t, child, 2)
	root.tree.mu.Lock()
	defer root.tree.mu.Unlock()
	if child.Status().Headroom != 3 || child.Ceiling() != 5 || root.Status().Used != r.Bytes() {
		t.Errorf("under the lock: %+v", child.Status())
	}
}

func TestForgottenBudgetsLeaveTheTree(t *testing.T) {
	const rounds, each = 50, 100
	root := New("root", 100)
	for range rounds {
		for range each {
			reserve(t, root.Child("job", 10), 10).Release()
		}
		runtime.GC()
		runtime.Gosched()
	}
	if n := len(root.tree.published.Load().pages) * pageSize; n > rounds*each/2 {
		t.Errorf("%d budgets remain of %d", n, rounds*each)
	}
}

// giver is a holder that reports to the test.
type giver struct {
	cache *Reservation
	asked func()
}

func (g *giver) GiveWay(_ context.Context, bytes int64) error {
	g.asked()
	g.cache.ShrinkTo(g.cache.Bytes() - bytes) // which would deadlock if the tree held its lock
	return nil
}

func TestCachesAreAskedInOrder(t *testing.T) {
	root, order := New("root", 100), ""
	inner := root.Child("inner", 50)
	urgent := inner.Child("urgent", 50)
	urgent.SetPriority(1)
	caches := map[string]*Reservation{}
	for _, c := range []struct {
		name   string
		budget *Budget
	}{{"u", urgent}, {"a", inner}, {"b", inner}, {"r", root}} {
		g := &giver{asked: func() { order += c.name }}
		g.cache = c.budget.Cache(g)
		g.cache.Fill(15)
		caches[c.name] = g.cache
	}
	root.Measure()
	caches["a"].Touch()
	if reserve(t, inner, 40); order != "bau" || caches["u"].Bytes() != 10 || caches["r"].Bytes() != 15 {
		t.Errorf("the order is %q, which leaves %+v", order, inner.Status())
	}
}

func TestRoom(t *testing.T) {
	const unit, none = 1 << 20, 1 << 40
	for _, c := range []struct {
		usage
		want room
	}{
		{usage{limit: none, mapped: 700, released: 100, free: 400, objects: 150, marked: 50, goal: 100}, room{1500, 1300, 900, 900}},
		{usage{limit: none, mapped: 500, objects: 400, marked: 400, goal: 800}, room{1500, 1000, 1000, 600}},
		{usage{limit: 800, mapped: 100, objects: 100, marked: 100, goal: 790}, room{750, 650, 650, 550}}, // GOGC=off
		{usage{limit: 800, mapped: 450, objects: 450, marked: 450, goal: 790}, room{750, 300, 300, 16}},
		{usage{limit: 160, mapped: 500}, room{150, 16, 16, 16}},
	} {
		u := usage{c.limit * unit, c.mapped * unit, c.released * unit, c.free * unit, c.objects * unit, c.marked * unit, c.goal * unit}
		if got, want := u.room(1600*unit), c.want; got != (room{want.whole * unit, want.live * unit, want.resident * unit, want.grown * unit}) {
			t.Errorf("%+v gives %+v bytes, want %+v MiB", c.usage, got, want)
		}
	}
}

func TestTheRootFollowsTheMachine(t *testing.T) {
	var machine atomic.Uint64
	machine.Store(1 << 30)
	root := newMeasured(machine.Load)
	reserve(t, root, 300<<20).Release()
	machine.Store(1 << 28)
	if err := root.Empty().Grow(t.Context(), 300<<20, Room); !errors.Is(err, ErrTooLarge) {
		t.Errorf("on the smaller machine: %v", err)
	}
}

func TestOnlyRunningJobsAreWaitedFor(t *testing.T) {
	root := newMeasured(func() uint64 { return 1 << 30 })
	root.SetLimit(100)
	lasting := reserve(t, root, 60)
	if err := root.Empty().Grow(t.Context(), 60, RunningJobs); !errors.Is(err, ErrBusy) {
		t.Errorf("beside a lasting reservation: %v", err)
	}
	lasting.Release()
	job := &Reservation{budget: root, running: true}
	if err := job.Grow(t.Context(), 60, RunningJobs); err != nil {
		t.Fatal(err)
	}
	go func() {
		for root.Status().Waiting == 0 {
			runtime.Gosched()
		}
		job.Release()
	}()
	if err := root.Empty().Grow(t.Context(), 60, RunningJobs); err != nil || job.Bytes() != 0 {
		t.Errorf("beside a running job: %v", err)
	}
}

// Package ledger keeps the books behind package budget: who holds how much memory, who waits for some, and who must give
// some back.
//
// Every change to a tree of budgets is a write: it takes the tree's one lock, edits a copy of the figures, serves the
// requests that now fit, and publishes the copy. Getters read the published copy, and take no lock.
//
// Making room is slow, and calls operators, so it never happens within a write. The write hands the first request in
// line an errand instead, which that request's own goroutine runs before it asks again.
package ledger

import (
	"math"
	"runtime"
)

// Unlimited is the limit of a budget that only those above it restrict.
const Unlimited int64 = math.MaxInt64

// Budget is a named limit in a tree. Package budget documents its methods.
type Budget struct {
	name   string
	parent *Budget
	tree   *tree
	id     int
}

// New returns the root of a new tree.
func New(name string, limit int64) *Budget {
	t := &tree{caches: map[*Reservation]struct{}{}, stuck: map[*Reservation]struct{}{}}
	t.published.Store(&snapshot{pages: [][]figures{{{parent: noParent, limit: max(limit, 0)}}}, room: unmeasured})
	return &Budget{name: name, tree: t}
}

// Child returns a new budget under b.
func (b *Budget) Child(name string, limit int64) *Budget {
	t := b.tree
	child := &Budget{name: name, parent: b, tree: t}
	t.write(func() {
		child.id = t.open(figures{parent: b.id, limit: max(limit, 0), priority: t.draft.of(b.id).priority})
	})
	runtime.AddCleanup(child, t.forget, child.id)
	return child
}

// IsMade reports whether b belongs to a tree.
func (b *Budget) IsMade() bool { return b != nil && b.tree != nil }

// Name returns the budget's name.
func (b *Budget) Name() string { return b.name }

// Status is a budget at one instant.
type Status struct {
	Limit    int64
	Priority int
	Used     int64
	Headroom int64
	Waiting  int
}

// Status returns figures that all come from the same instant.
func (b *Budget) Status() Status {
	defer runtime.KeepAlive(b)
	s := b.tree.published.Load()
	f := s.of(b.id)
	return Status{Limit: s.limit(b.id, s.room.live), Priority: f.priority, Used: f.used, Headroom: s.headroom(b.id, s.room.live), Waiting: f.waiting}
}

// Ceiling returns the least limit at or above b.
func (b *Budget) Ceiling() int64 {
	defer runtime.KeepAlive(b)
	s := b.tree.published.Load()
	return s.limit(b.tightest(s, s.room.live).id, s.room.live)
}

// Bound is like Ceiling, but holds however small the Go heap becomes.
func (b *Budget) Bound() int64 {
	defer runtime.KeepAlive(b)
	s := b.tree.published.Load()
	return s.limit(b.tightest(s, s.room.whole).id, s.room.whole)
}

// tightest returns the budget with the least limit at or above b, if the machine allows the root no more than ceiling.
func (b *Budget) tightest(s *snapshot, ceiling int64) *Budget {
	tightest := b
	for ; b != nil; b = b.parent {
		if s.limit(b.id, ceiling) < s.limit(tightest.id, ceiling) {
			tightest = b
		}
	}
	return tightest
}

// SetLimit fails the waiting requests that can no longer fit, and has caches give back what is over the limit.
func (b *Budget) SetLimit(limit int64) {
	t := b.tree
	t.write(func() {
		f := t.edit(b.id)
		isLower := limit < f.limit
		if f.limit = max(limit, 0); isLower {
			t.refuseOversized()
		}
	})
	b.shed(user)
}

// SetPriority ranks b's requests, and its caches.
func (b *Budget) SetPriority(priority int) {
	t := b.tree
	t.write(func() {
		t.edit(b.id).priority = priority
		t.rerank(b.id)
	})
	runtime.KeepAlive(b)
}

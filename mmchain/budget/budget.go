// Package budget lets the concurrent jobs of one process share memory. A job reserves bytes before it allocates them.
//
// Budgets form a tree. A reservation counts against its budget and all those above, and is granted only within all
// their limits. Requests in a tree stand in one order: highest priority first, then the least-used budget, then
// arrival. Nothing overtakes the head of that order, even a request that would fit, so a large one cannot starve.
//
// Everything here is safe for concurrent use. Methods that only read take no lock.
package budget

import (
	"math"
	"runtime"
)

// Unlimited is the limit of a budget that only those above it restrict.
const Unlimited int64 = math.MaxInt64

// Budget is a named limit, in bytes. One that nothing refers to any more leaves its tree.
// It must come from [New], [Default] or [Budget.Child]: a nil or zero Budget panics.
type Budget struct {
	name   string
	parent *Budget
	tree   *tree
	id     int
}

// New returns the root of a new tree. Here and everywhere, a negative limit means zero.
func New(name string, limit int64) *Budget {
	t := new(tree)
	t.published.Store(&snapshot{accounts: []account{{parent: noParent, limit: max(limit, 0)}}, ceiling: Unlimited})
	return &Budget{name: name, tree: t}
}

// Child returns a new budget under b, which starts with b's priority. Limits under a budget may add up to more than its own.
func (b *Budget) Child(name string, limit int64) *Budget {
	b.mustBeMade()
	child := &Budget{name: name, parent: b, tree: b.tree}
	b.tree.write(func(s *snapshot) {
		child.id = b.tree.open(s, account{parent: b.id, limit: max(limit, 0), priority: s.accounts[b.id].priority})
	})
	runtime.AddCleanup(child, b.tree.forget, child.id)
	return child
}

// Name returns the name given to [New] or [Budget.Child].
func (b *Budget) Name() string {
	if b == nil {
		panic(unmadeBudget)
	}
	return b.name
}

// Status is a budget at one instant.
type Status struct {
	Limit    int64
	Priority int
	// Used is what is reserved in the budget and those under it. It exceeds Limit only if that was lowered.
	Used int64
	// Headroom is the largest reservation that the budget and those above it have room for.
	Headroom int64
	// Waiting counts the requests that wait in the budget and those under it.
	Waiting int
}

// Status returns figures that all come from the same instant.
func (b *Budget) Status() Status {
	b.mustBeMade()
	defer runtime.KeepAlive(b)
	s := b.tree.published.Load()
	a := s.accounts[b.id]
	return Status{Limit: s.limit(b.id), Priority: a.priority, Used: a.used, Headroom: s.headroom(b.id), Waiting: a.waiting}
}

// Headroom returns that field of [Budget.Status].
func (b *Budget) Headroom() int64 { return b.Status().Headroom }

// Ceiling returns the least limit at or above b. No larger request can be granted, however long it waits.
func (b *Budget) Ceiling() int64 {
	b.mustBeMade()
	defer runtime.KeepAlive(b)
	s, least := b.tree.published.Load(), Unlimited
	for id := b.id; id != noParent; id = s.accounts[id].parent {
		least = min(least, s.limit(id))
	}
	return least
}

// SetLimit revokes nothing. A waiting request that the new limit could never admit fails.
func (b *Budget) SetLimit(limit int64) {
	b.mustBeMade()
	b.tree.write(func(s *snapshot) { s.accounts[b.id].limit = max(limit, 0) })
	runtime.KeepAlive(b)
}

// SetPriority ranks b's own requests, those already waiting included. Higher goes first, and a root starts at zero.
func (b *Budget) SetPriority(priority int) {
	b.mustBeMade()
	b.tree.write(func(s *snapshot) { s.accounts[b.id].priority = priority })
	runtime.KeepAlive(b)
}

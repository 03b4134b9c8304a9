// Package budget lets the concurrent jobs of one process share memory. A job reserves bytes before it allocates them.
//
// Budgets form a tree. A reservation counts against its budget and all those above, and is granted only within all
// their limits. Requests in a tree stand in one order: highest priority first, then the least-used budget, then
// arrival. Nothing overtakes the head of that order, even a request that would fit, so a large one cannot starve.
//
// The blocks that operators have in memory are a cache. Before a request waits or is refused, operators in its tree move
// blocks to disk to make room for it, lowest priority first. A [Reservation] is never revoked.
//
// Everything here is safe for concurrent use. Methods that only read take no lock.
package budget

import (
	"math"

	"github.com/ballast/ballast/internal/ledger"
)

// Unlimited is the limit of a budget that only those above it restrict.
const Unlimited int64 = math.MaxInt64

// Budget is a named limit, in bytes. One that nothing refers to any more leaves its tree.
// It must come from [New], [Default] or [Budget.Child]: a nil or zero Budget panics.
type Budget ledger.Budget

// New returns the root of a new tree. Here and everywhere, a negative limit means zero.
func New(name string, limit int64) *Budget { return (*Budget)(ledger.New(name, limit)) }

// Default returns the root for the whole process, from which operators and products reserve unless they are given
// another budget. Their requests go before the others in its tree.
//
// Its limit is the least of GOMEMLIMIT, the cgroup's limit and physical memory, less a sixteenth, and less what the Go
// runtime has in use, but at least 16 MiB. In an MPI job, the cgroup's limit and physical memory are first divided among
// the host's ranks. That is measured again by this call, by every change in the tree, and after every garbage collection.
// [Budget.SetLimit] can only lower it. A request that does not fit runs a collection before it waits or is refused.
//
// Memory on the Go heap counts twice for as long as it is also reserved.
func Default() *Budget {
	root := ledger.Default()
	root.Measure()
	return (*Budget)(root)
}

// Child returns a new budget under b, which starts with b's priority. Limits under a budget may add up to more than its own.
func (b *Budget) Child(name string, limit int64) *Budget {
	return (*Budget)(b.books().Child(name, limit))
}

// Name returns the name given to [New] or [Budget.Child].
func (b *Budget) Name() string {
	if b == nil {
		panic(unmadeBudget)
	}
	return (*ledger.Budget)(b).Name()
}

// Status is a budget at one instant.
type Status struct {
	Limit    int64
	Priority int
	// Used is what is reserved in the budget and those under it. It exceeds Limit only if that was lowered.
	Used int64
	// Headroom is the largest reservation that the budget and those above it have room for, with no block moved to disk.
	Headroom int64
	// Waiting counts the requests that wait in the budget and those under it.
	Waiting int
}

// Status returns figures that all come from the same instant.
func (b *Budget) Status() Status { return Status(b.books().Status()) }

// Headroom returns that field of [Budget.Status].
func (b *Budget) Headroom() int64 { return b.Status().Headroom }

// Ceiling returns the least limit at or above b. No larger request can be granted, however long it waits.
func (b *Budget) Ceiling() int64 { return b.books().Ceiling() }

// SetLimit revokes no reservation. A waiting request that the new limit could never admit fails. If more than the new
// limit is in use, operators move blocks to disk before it returns.
func (b *Budget) SetLimit(limit int64) { b.books().SetLimit(limit) }

// SetPriority ranks b's own requests, those already waiting included, and its operators' blocks. Higher goes first and
// stays in memory longer. A root starts at zero.
func (b *Budget) SetPriority(priority int) { b.books().SetPriority(priority) }

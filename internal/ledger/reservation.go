package ledger

import (
	"runtime"
	"sync/atomic"
)

// Reservation is some bytes of a budget. Only the tree's writer changes it.
type Reservation struct {
	budget   *Budget
	bytes    atomic.Int64
	released bool
	running  bool // it belongs to a job that will end by itself

	// A cache has these.
	holder         Holder
	stuck          bool         // its holder has failed to give way
	lastUse        atomic.Int64 // a version of the tree
	askedByWatcher atomic.Bool  // so that the holder may be shrinking it on that goroutine
}

// Empty returns a reservation of no bytes, which is never revoked.
func (b *Budget) Empty() *Reservation { return &Reservation{budget: b} }

// IsMade reports whether r belongs to a tree.
func (r *Reservation) IsMade() bool { return r != nil && r.budget != nil }

// Bytes returns the size of the reservation.
func (r *Reservation) Bytes() int64 { return r.bytes.Load() }

// ShrinkTo gives back what the reservation holds beyond bytes.
func (r *Reservation) ShrinkTo(bytes int64) {
	if bytes < r.Bytes() {
		t := r.budget.tree
		t.writeFrom(writer(r.askedByWatcher.Load()), func() { t.resize(r, min(r.Bytes(), max(bytes, 0))) })
		runtime.KeepAlive(r)
	}
}

// Release gives back everything, for good.
func (r *Reservation) Release() {
	t := r.budget.tree
	t.write(func() {
		t.resize(r, 0)
		r.released = true
		t.recall()
	})
	runtime.KeepAlive(r)
}

// resize is the one place where a reservation's size changes.
func (t *tree) resize(r *Reservation, bytes int64) {
	change := figures{used: bytes - r.Bytes()}
	r.bytes.Store(bytes)
	if r.holder != nil {
		if t.list(r); !r.stuck {
			change.cached = change.used
		}
	}
	if r.running {
		t.process.running.Add(change.used)
		if change.used < 0 {
			t.process.ended.Add(1)
		}
	}
	t.add(r.budget.id, change)
}

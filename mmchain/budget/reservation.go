package budget

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"
)

// Reservation is some bytes of a budget. They stay reserved until [Reservation.Release].
// It must come from [Budget.Reserve] or [Budget.TryReserve]: a nil or zero Reservation panics.
type Reservation struct {
	budget   *Budget
	bytes    atomic.Int64 // changed only by the tree's writer
	released bool
}

// Reserve waits until it is granted bytes, or ctx ends. A request that can never fit fails at once with [ErrTooLarge].
// To rule out deadlock, do not call it while holding a reservation in the same tree: use [Reservation.TryGrow].
func (b *Budget) Reserve(ctx context.Context, bytes int64) (*Reservation, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if bytes <= 0 {
		return b.TryReserve(bytes)
	}
	b.mustBeMade()
	t, w := b.tree, &waiter{budget: b, bytes: bytes, done: make(chan struct{})}
	t.write(func(s *snapshot) {
		t.waiters = append(t.waiters, w)
		s.add(b.id, 0, 1)
	})
	select {
	case <-w.done:
	case <-ctx.Done():
		cause := ctx.Err()
		t.write(func(s *snapshot) {
			if place := slices.Index(t.waiters, w); place >= 0 { // else it has been answered meanwhile
				t.waiters, w.err = slices.Delete(t.waiters, place, place+1), cause
				s.add(b.id, 0, -1)
			}
		})
	}
	if w.err != nil {
		return nil, w.err
	}
	r := &Reservation{budget: b}
	r.bytes.Store(bytes)
	return r, nil
}

// TryReserve is [Budget.Reserve] that fails with [ErrBusy] instead of waiting.
func (b *Budget) TryReserve(bytes int64) (*Reservation, error) {
	b.mustBeMade()
	r := &Reservation{budget: b}
	if err := r.TryGrow(bytes); err != nil {
		return nil, err
	}
	return r, nil
}

// Bytes returns the size of the reservation, which is zero after its release.
func (r *Reservation) Bytes() int64 {
	if r == nil {
		panic(unmadeReservation)
	}
	return r.bytes.Load()
}

// TryGrow adds more bytes, on the terms of [Budget.TryReserve]. After an error the reservation is as it was.
func (r *Reservation) TryGrow(more int64) (err error) {
	if more < 0 {
		return ErrNegative
	}
	r.mustBeMade()
	b := r.budget
	b.tree.write(func(s *snapshot) {
		held := r.Bytes()
		switch {
		case r.released:
			err = ErrReleased
		case more > 0:
			if err = b.neverFits(s, held+min(more, Unlimited-held)); err == nil {
				err = b.tree.take(s, b, more)
			}
		}
		if err == nil {
			r.bytes.Store(held + more)
		}
	})
	runtime.KeepAlive(b)
	return err
}

// ShrinkTo gives back what the reservation holds beyond bytes.
func (r *Reservation) ShrinkTo(bytes int64) { r.shrink(max(bytes, 0), false) }

// Release gives back everything. Releasing again does nothing.
func (r *Reservation) Release() { r.shrink(0, true) }

func (r *Reservation) shrink(to int64, release bool) {
	r.mustBeMade()
	r.budget.tree.write(func(s *snapshot) {
		excess := max(r.Bytes()-to, 0)
		s.add(r.budget.id, -excess, 0)
		r.bytes.Add(-excess)
		r.released = r.released || release
	})
	runtime.KeepAlive(r)
}

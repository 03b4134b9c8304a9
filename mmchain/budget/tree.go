package budget

import (
	"slices"
	"sync"
	"sync/atomic"
)

// tree is what the budgets under one root share.
type tree struct {
	published atomic.Pointer[snapshot]
	measure   func() int64 // gives the ceiling, or is nil

	// Writers hold mu, and take no other lock and run no caller's code while they do.
	mu      sync.Mutex
	waiters []*waiter // by arrival
	freeIDs []int
}

// waiter is a request in the queue. The writer that takes it out sets err, and then closes done.
type waiter struct {
	budget *Budget
	bytes  int64
	err    error
	done   chan struct{}
}

// write applies a change to a copy of the snapshot, serves the waiters that it allows, and publishes the copy.
func (t *tree) write(change func(*snapshot)) {
	ceiling := Unlimited
	if t.measure != nil {
		ceiling = t.measure()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	s := &snapshot{accounts: slices.Clone(t.published.Load().accounts), ceiling: ceiling}
	answered := t.serve(s, nil) // under the new ceiling, they go before the change
	change(s)
	answered = t.serve(s, answered)
	t.published.Store(s)
	for _, w := range answered {
		close(w.done)
	}
}

// serve takes out of the queue those that can never fit, and then its head for as long as that fits.
func (t *tree) serve(s *snapshot, answered []*waiter) []*waiter {
	t.waiters = slices.DeleteFunc(t.waiters, func(w *waiter) bool {
		if w.err = w.budget.neverFits(s, w.bytes); w.err != nil {
			s.add(w.budget.id, 0, -1)
			answered = append(answered, w)
		}
		return w.err != nil
	})
	for len(t.waiters) > 0 {
		place := t.head(s)
		w := t.waiters[place]
		if w.bytes > s.headroom(w.budget.id) {
			break
		}
		s.add(w.budget.id, w.bytes, -1)
		t.waiters, answered = slices.Delete(t.waiters, place, place+1), append(answered, w)
	}
	return answered
}

// head returns the place of the first waiter in the order. There must be one.
func (t *tree) head(s *snapshot) (place int) {
	for i, w := range t.waiters {
		if s.outranks(w.budget.id, t.waiters[place].budget.id) {
			place = i
		}
	}
	return place
}

// take grants a request that will not wait, if it fits and would be the head.
func (t *tree) take(s *snapshot, b *Budget, bytes int64) error {
	room := s.headroom(b.id)
	if len(t.waiters) > 0 && !s.outranks(b.id, t.waiters[t.head(s)].budget.id) {
		room = 0
	}
	if bytes > room {
		return &Error{Budget: b.name, Requested: bytes, Available: room, Err: ErrBusy}
	}
	s.add(b.id, bytes, 0)
	return nil
}

// open returns the id of a new account. The caller is within write.
func (t *tree) open(s *snapshot, a account) (id int) {
	if last := len(t.freeIDs) - 1; last >= 0 {
		id, t.freeIDs = t.freeIDs[last], t.freeIDs[:last]
		s.accounts[id] = a
		return id
	}
	s.accounts = append(s.accounts, a)
	return len(s.accounts) - 1
}

func (t *tree) forget(id int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.freeIDs = append(t.freeIDs, id)
}

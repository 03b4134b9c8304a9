package ledger

import (
	"cmp"
	"container/list"
	"context"
)

// Patience is what a request waits for, before it is refused.
type Patience int

// Each includes the one before.
const (
	// Nothing takes only memory that is free.
	Nothing Patience = iota
	// Room waits while caches give memory back and, under the default root, while garbage is collected.
	Room
	// RunningJobs waits for the jobs that will end by themselves. It is only for the default root itself.
	RunningJobs
	// Anyone waits until the memory is released.
	Anyone
)

// request is a call of Grow that could not be answered at once. It is never answered while it has an errand.
type request struct {
	reservation *Reservation
	bytes       int64
	patience    Patience

	arrival uint64
	queue   *queue // nil once it has its answer, which is err
	element *list.Element
	err     error

	errand    errand
	cause     error // the context's, once that has ended
	collected int64 // the process's count of ended jobs when this request last collected garbage, or −1
	retried   bool  // it has had the stuck caches asked again
	bell      bell
}

// Grow adds more bytes to the reservation. After an error it is as it was.
func (r *Reservation) Grow(ctx context.Context, more int64, patience Patience) (err error) {
	if more < 0 {
		return ErrNegative
	}
	t := r.budget.tree
	var pending *request
	t.write(func() { pending, err = t.ask(r, more, patience) })
	if pending == nil {
		return err
	}
	return pending.await(ctx)
}

// ask answers a request if it can, and otherwise puts it in line.
func (t *tree) ask(r *Reservation, bytes int64, patience Patience) (*request, error) {
	if r.released {
		return nil, ErrReleased
	}
	if bytes == 0 {
		return nil, nil
	}
	if err := t.tooLarge(r, bytes, t.draft.room.whole); err != nil {
		return nil, err
	}
	if t.wouldLead(r.budget.id, patience) && t.fits(r.budget.id, bytes) {
		t.resize(r, r.Bytes()+bytes)
		return nil, nil
	}
	if canMakeRoom := len(t.caches)+len(t.stuck) > 0 || t.process != nil; patience == Nothing || patience == Room && !canMakeRoom {
		return nil, t.refusal(r, bytes, t.wouldLead(r.budget.id, patience))
	}
	pending := &request{reservation: r, bytes: bytes, patience: patience, collected: -1}
	pending.bell.prepare(patience)
	t.join(pending)
	return pending, nil
}

// await runs the request's errands until it has an answer, or ctx ends.
func (r *request) await(ctx context.Context) error {
	t := r.reservation.budget.tree
	defer context.AfterFunc(ctx, func() {
		cause := ctx.Err()
		t.write(func() { t.withdraw(r, cause) })
	})()
	for r.bell.wait(t); r.errand != (errand{}); r.bell.wait(t) {
		t.run(ctx, user, r.errand)
		cause := ctx.Err()
		t.write(func() {
			r.errand = errand{}
			t.withdraw(r, cause)
		})
	}
	return r.err
}

// withdraw takes a request out of the line if its context has ended, as soon as it has no errand.
func (t *tree) withdraw(r *request, cause error) {
	if r.cause = cmp.Or(r.cause, cause); r.cause != nil && r.queue != nil && r.errand == (errand{}) {
		t.leave(r, r.cause)
	}
}

// fits reports whether the bytes can be touched now, beside all that the Go heap has resident.
func (t *tree) fits(id int, bytes int64) bool {
	s := t.draft
	if bytes > s.headroom(id, s.room.resident) {
		t.recall()
	}
	return bytes <= s.headroom(id, s.room.resident)
}

// serve answers the head of the line for as long as it can.
func (t *tree) serve(w writer) {
	for head := t.line.head(); head != nil && head.errand == (errand{}); head = t.line.head() {
		if w == watcher && head.patience == Anyone {
			t.process.unserved.Store(true)
			t.refuseHasty()
			return
		}
		// A job gives back its memory before it stops counting as running, so this must be read first.
		jobsRun := t.process != nil && t.process.running.Load() > 0
		r := head.reservation
		if r.released {
			t.leave(head, ErrReleased)
			continue
		}
		if t.fits(r.budget.id, head.bytes) {
			t.resize(r, r.Bytes()+head.bytes)
			t.leave(head, nil)
			continue
		}
		if head.errand = t.errandFor(head); head.errand != (errand{}) {
			t.toWake = append(t.toWake, head)
			return
		}
		if head.waits(jobsRun) {
			t.refuseHasty()
			return
		}
		t.leave(head, t.refusal(r, head.bytes, true))
	}
}

// waits reports whether the head of the line stays there, when no more room can be made for it.
func (r *request) waits(jobsRun bool) bool {
	t := r.reservation.budget.tree
	switch r.patience {
	case RunningJobs:
		return jobsRun
	case Anyone: // a running job's matrices may be what makes the heap so large
		return jobsRun || t.tooLarge(r.reservation, r.bytes, t.draft.room.live) == nil
	default:
		return false
	}
}

// refuseHasty answers the requests that cannot wait behind a head that does.
func (t *tree) refuseHasty() {
	for r := range t.line.hasty {
		if r.errand == (errand{}) {
			t.leave(r, t.refusal(r.reservation, r.bytes, false))
		}
	}
}

// refuseOversized answers the requests that exceed a limit by themselves.
func (t *tree) refuseOversized() {
	for _, q := range t.line.queues {
		for element := q.requests.Front(); element != nil; {
			r := element.Value.(*request)
			element = element.Next()
			if err := t.tooLarge(r.reservation, r.bytes, t.draft.room.whole); err != nil && r.errand == (errand{}) {
				t.leave(r, err)
			}
		}
	}
}

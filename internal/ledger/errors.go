package ledger

import (
	"errors"
	"fmt"
)

// Package budget documents these.
var (
	ErrTooLarge = errors.New("over the limit")
	ErrBusy     = errors.New("not free now")
	ErrNegative = errors.New("budget: negative size")
	ErrReleased = errors.New("budget: reservation already released")
)

// Error is a refused request. Users get it as a budget.Error, which has the same fields.
type Error struct {
	Budget               string
	Requested, Available int64
	Err                  error
}

func (e *Error) Error() string {
	return fmt.Sprintf("budget %q: %d bytes are %v: %d are available", e.Budget, e.Requested, e.Err, e.Available)
}

func (e *Error) Unwrap() error { return e.Err }

// tooLarge returns an error if a reservation, with more bytes, would exceed a limit by itself.
func (t *tree) tooLarge(r *Reservation, more, ceiling int64) error {
	tightest, total := r.budget.tightest(t.draft, ceiling), r.Bytes()+min(more, Unlimited-r.Bytes())
	if limit := t.draft.limit(tightest.id, ceiling); total > limit {
		return &Error{Budget: tightest.name, Requested: total, Available: limit, Err: ErrTooLarge}
	}
	return nil
}

// refusal says why a reservation cannot have more bytes. leads says that no other request goes first.
func (t *tree) refusal(r *Reservation, more int64, leads bool) error {
	s := t.draft
	if err := t.tooLarge(r, more, s.room.live); err != nil {
		return err
	}
	available := int64(0)
	if leads {
		available = Unlimited
		for id := r.budget.id; id != noParent; id = s.of(id).parent {
			available = min(available, max(0, s.limit(id, s.room.resident)-(s.of(id).used-s.of(id).cached)))
		}
	}
	return &Error{Budget: r.budget.name, Requested: more, Available: min(available, more-1), Err: ErrBusy}
}

package budget

import (
	"errors"
	"fmt"
)

// The causes of an [*Error].
var (
	// ErrTooLarge means that a request exceeds a limit by itself, so waiting would not help.
	ErrTooLarge = errors.New("over the limit")
	// ErrBusy means that the memory is in use, or that a waiting request goes first.
	ErrBusy = errors.New("not free now")
)

// The errors for a caller's mistake.
var (
	// ErrNegative means that a number of bytes is negative.
	ErrNegative = errors.New("budget: negative size")
	// ErrReleased means that a reservation was asked to grow after its release.
	ErrReleased = errors.New("budget: reservation already released")
)

// Error reports a refused request.
type Error struct {
	// Budget is the name of the one that was asked. For [ErrTooLarge] it is that with the least limit, at or above it.
	Budget string
	// Available is the largest request that would not have met this error.
	Requested, Available int64
	Err                  error
}

// Error returns all the fields.
func (e *Error) Error() string {
	return fmt.Sprintf("budget %q: %d bytes are %v: %d are available", e.Budget, e.Requested, e.Err, e.Available)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// neverFits returns an error for a request that exceeds a limit at or above b.
func (b *Budget) neverFits(s *snapshot, bytes int64) error {
	tightest := b
	for ; b != nil; b = b.parent {
		if s.limit(b.id) < s.limit(tightest.id) {
			tightest = b
		}
	}
	if limit := s.limit(tightest.id); bytes > limit {
		return &Error{Budget: tightest.name, Requested: bytes, Available: limit, Err: ErrTooLarge}
	}
	return nil
}

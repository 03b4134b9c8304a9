package budget

import (
	"errors"

	"github.com/ballast/ballast/internal/ledger"
)

// The causes of an [*Error].
var (
	// ErrTooLarge means that a request exceeds a limit by itself, so waiting would not help.
	ErrTooLarge = ledger.ErrTooLarge
	// ErrBusy means that the memory is in use, or that a waiting request goes first.
	ErrBusy = ledger.ErrBusy
)

// The errors for a caller's mistake.
var (
	// ErrNegative means that a number of bytes is negative.
	ErrNegative = ledger.ErrNegative
	// ErrReleased means that a reservation was asked to grow after its release.
	ErrReleased = ledger.ErrReleased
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
func (e *Error) Error() string { return (*ledger.Error)(e).Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// exposed gives a refusal from the ledger its public type.
func exposed(err error) error {
	if refused, ok := errors.AsType[*ledger.Error](err); ok {
		return (*Error)(refused)
	}
	return err
}

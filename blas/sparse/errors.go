package sparse

import (
	"errors"
	"fmt"
)

// ErrMalformed is what every [*StructureError] matches in [errors.Is].
var ErrMalformed = errors.New("sparse: malformed matrix")

// StructureError reports dimensions, pointers or indices that describe no matrix.
type StructureError struct {
	Row    int    // the zero-based row at fault, or -1 if the fault is not in one row
	Reason string // what is wrong
}

const noRow = -1

func malformed(row int, format string, args ...any) error {
	return &StructureError{Row: row, Reason: fmt.Sprintf(format, args...)}
}

// Error returns the row, if there is one, and the reason.
func (e *StructureError) Error() string {
	if e.Row == noRow {
		return fmt.Sprintf("%v: %s", ErrMalformed, e.Reason)
	}
	return fmt.Sprintf("%v: row %d: %s", ErrMalformed, e.Row, e.Reason)
}

// Unwrap returns [ErrMalformed].
func (e *StructureError) Unwrap() error { return ErrMalformed }

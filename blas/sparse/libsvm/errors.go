package libsvm

import (
	"errors"
	"fmt"
)

// ErrZeroIndex is the cause of a [*ParseError] for index 0 in a file read without [ZeroBased].
var ErrZeroIndex = errors.New("index 0, but indices start at 1 unless the ZeroBased option is given")

// ParseError reports the line at which reading stopped, and why.
type ParseError struct {
	Line int   // counted from 1, blank lines and comments included
	Err  error // what is wrong with the line, or the reader's own error
}

// Error returns the line number and the cause.
func (e *ParseError) Error() string { return fmt.Sprintf("libsvm: line %d: %v", e.Line, e.Err) }

// Unwrap returns the cause.
func (e *ParseError) Unwrap() error { return e.Err }

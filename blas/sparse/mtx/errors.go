package mtx

import (
	"errors"
	"fmt"
)

// Causes of a [*ParseError].
var (
	// ErrComplex refuses a matrix of complex values.
	ErrComplex = errors.New("complex matrices are not supported")
	// ErrTooLarge refuses sizes beyond [MaxEntries], [MaxEmptyBytes] or what a matrix can hold.
	ErrTooLarge = errors.New("the matrix is too large")
)

// ParseError reports the line at which reading stopped, and why.
type ParseError struct {
	Line int   // counted from 1, blank lines and comments included; the last line if the file ends too soon
	Err  error // what is wrong with the line, or the reader's own error
}

// Error returns the line number and the cause.
func (e *ParseError) Error() string { return fmt.Sprintf("mtx: line %d: %v", e.Line, e.Err) }

// Unwrap returns the cause.
func (e *ParseError) Unwrap() error { return e.Err }

package lapack

import (
	"errors"
	"fmt"
)

// The errors of the typed API. Test for them with [errors.Is].
var (
	// ErrShape means that a matrix has the wrong dimensions, or does not fit its Data.
	ErrShape = errors.New("mismatched dimensions")
	// ErrOption means that a flag or a tolerance has no meaning.
	ErrOption = errors.New("bad option")
	// ErrNotFinite means that an input has a NaN or an infinity, which the message places, or that a result overflowed.
	ErrNotFinite = errors.New("not finite")
	// ErrNoFactors means that Factorize has not been called, or has failed.
	ErrNoFactors = errors.New("no factorisation")
	// ErrNotConverged means that an iteration for eigenvalues or singular values reached its limit. No such matrix is known.
	ErrNotConverged = errors.New("iteration did not converge")
	// ErrSingular and ErrNotPositiveDefinite come in a [PivotError].
	ErrSingular            = errors.New("matrix is singular")
	ErrNotPositiveDefinite = errors.New("matrix is not positive definite")
)

// PivotError names the first pivot that was zero, negative where it had to be positive, or no more than rounding error.
type PivotError struct {
	// Index counts from 0. That column of the matrix, or for a wide one that row, depends on those before it.
	// For Cholesky, the leading (Index+1)×(Index+1) block is the first that is not positive definite.
	Index int
	// Err is ErrSingular or ErrNotPositiveDefinite.
	Err error
}

func (e *PivotError) Error() string { return fmt.Sprintf("lapack: %v at pivot %d", e.Err, e.Index) }

// Unwrap returns e.Err.
func (e *PivotError) Unwrap() error { return e.Err }

func failure(kind error, format string, args ...any) error {
	return fmt.Errorf("lapack: %w: %s", kind, fmt.Sprintf(format, args...))
}

var errNoFactors = failure(ErrNoFactors, "Factorize has not been called, or has failed")

//go:build !mpi || !cgo

package libmpi

import "errors"

// Built reports whether the library is linked.
const Built = false

// Job is never made in this build.
type Job struct{ Place }

// Version is empty in this build.
func Version() string { return "" }

// Start fails in this build.
func Start() (*Job, error) { return nil, errors.ErrUnsupported }

// Gather fails in this build.
func (*Job) Gather(_, _ []byte) error { return errors.ErrUnsupported }

// Sum fails in this build.
func (*Job) Sum([]float64) error { return errors.ErrUnsupported }

// End fails in this build.
func (*Job) End() error { return errors.ErrUnsupported }

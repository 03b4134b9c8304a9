// Package libmpi is the MPI library that the mpi build tag links: the few collective calls that chains need.
// It checks every return code, makes every collective call from one OS thread, and keeps Go's signal handlers in place.
package libmpi

import "errors"

// ErrFailed means that the library returned an error. MPI's state is then undefined, so every later call fails too.
var ErrFailed = errors.New("the MPI library failed")

// Place is a process's rank, and the size of its MPI job.
type Place struct {
	Rank, Size int
	OnHost     int // the ranks that share its memory, itself included
}

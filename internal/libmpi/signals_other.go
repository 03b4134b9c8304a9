//go:build mpi && cgo && !unix

package libmpi

// keepingSignals has nothing to keep on a system without Unix's signals.
func keepingSignals(call func() error) error { return call() }

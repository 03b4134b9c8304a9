//go:build mpi && cgo && !linux

package libmpi

// runExitHandlers has no way to run a library's exit handlers on this system.
func runExitHandlers() {}

// Package backend selects the kernels behind every Ballast routine, and reports the selection.
//
// A process has one backend for all levels, chosen on first use and never changed. The order is: the name given to
// [Init]; the environment variable BALLAST_BACKEND; "netlib", if the build tag of that name compiled it in; and the
// widest of "avx512", "avx2", "neon" and "portable" that the CPU can run. The name "go" means the best of those four.
// A choice that is unknown, unavailable or fails a numerical probe gives way to the next.
package backend

import (
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
)

// The errors that [Init] wraps.
var (
	// ErrUnknown means that a choice names no backend.
	ErrUnknown = registry.ErrUnknown
	// ErrUnavailable means that this build or this CPU cannot run a choice.
	ErrUnavailable = registry.ErrUnavailable
	// ErrProbeFailed means that a backend gave a wrong answer, or panicked, when it was tried.
	ErrProbeFailed = registry.ErrProbeFailed
	// ErrAlreadySelected means that another backend was in use before Init was called.
	ErrAlreadySelected = registry.ErrAlreadySelected
	// ErrBadThreads means that BALLAST_THREADS is not a count.
	ErrBadThreads = registry.ErrBadThreads
)

// Options is an explicit choice for [Init].
type Options struct {
	// Name is a backend, or "go". Empty leaves the choice to the environment and the machine.
	Name string
}

// Init makes the selection that first use would, but with an explicit choice, and with an error wherever that would
// fall back silently. Ballast is usable after an error, on the backend that [Current] reports.
//
// Init cannot change a selection that has been made: it then succeeds only if that selection meets the choice.
func Init(options Options) error { return registry.Init(options.Name) }

// SetThreads sets the most goroutines that work on one call, the caller included; the whole process has at most n−1
// helpers. Zero or less restores the default, which is BALLAST_THREADS or else GOMAXPROCS. It may be called at any
// time, and changes no result. A native library keeps its own thread count.
func SetThreads(n int) { pool.SetThreads(n) }

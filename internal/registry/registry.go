// Package registry selects, once, the backend that serves every BLAS level and every chain.
//
// There is one sync.Once and no other lock. What runs inside it calls neither Ballast's public API nor a user's code,
// and recovers its panics, so a selection always ends. After that it never changes, and reading it takes no lock.
package registry

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/native"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/stack"
)

// Selection is the outcome.
type Selection struct {
	Name string
	// Native is nil unless Name is "netlib". Family, named by Kernels, then serves only what CBLAS cannot do.
	Native  *native.Library
	Kernels string
	Family  *kernel.Family
	Skipped []Skip
	// Err joins the problems that Init reports.
	Err error

	requested string // through Init
	sparing   *kernel.Family
}

// Skip is something that the selection passed over.
type Skip struct{ Name, Reason string }

var (
	once    sync.Once
	current atomic.Pointer[Selection]
	ready   atomic.Pointer[kernel.Family]
	// candidates is a variable so that a test can count selections.
	candidates = compiledIn
)

// Get returns the selection, making it if this is the first use.
func Get() *Selection {
	if s := current.Load(); s != nil {
		return s
	}
	return selectOnce("")
}

// Kernels returns the selected Go kernels for T.
func Kernels[T scalar.Number]() *kernel.Set[T] { return kernel.Of[T](Get().Family) }

// Sparing returns the selected Go kernels, for factorisations. [kernel.Family.Sparing] says how they differ.
func Sparing() *kernel.Family { return Get().sparing }

// SparingKernels returns those for T.
func SparingKernels[T scalar.Number]() *kernel.Set[T] { return kernel.Of[T](Sparing()) }

// Ready returns the Go kernels, or nil if there is no selection yet or it is a native library. It is short enough to
// be inlined.
func Ready() *kernel.Family { return ready.Load() }

// Init makes the selection with an explicit choice, if there is still time, and reports whether it was met.
func Init(name string) error {
	name = normalize(name)
	switch s := selectOnce(name); {
	case name == "" || name == s.requested:
		return s.Err
	case name == s.Name || name == bestGo && s.Native == nil:
		return nil
	default:
		return fmt.Errorf("backend: cannot choose %q: %w: it is %s", name, ErrAlreadySelected, s.Name)
	}
}

func selectOnce(name string) *Selection {
	once.Do(func() {
		s := choose(candidates(), name, normalize(os.Getenv("BALLAST_BACKEND")))
		s.setThreads(normalize(os.Getenv("BALLAST_THREADS")))
		if stack.LayoutError != nil {
			s.reject("threads", ErrProbeFailed, stack.LayoutError.Error())
		}
		current.Store(s)
		if s.Native == nil {
			ready.Store(s.Family)
		}
	})
	return current.Load()
}

func normalize(setting string) string { return strings.ToLower(strings.TrimSpace(setting)) }

func (s *Selection) setThreads(setting string) {
	if setting == "" {
		return
	}
	n, err := strconv.Atoi(setting)
	if err != nil || n < 0 {
		s.reject("BALLAST_THREADS="+setting, ErrBadThreads, "it is not a count of threads")
		return
	}
	pool.SetDefaultThreads(n)
}

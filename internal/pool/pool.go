// Package pool shares the pieces of a job between its caller and a few helper goroutines.
//
// The caller always works, and never waits for a free helper, so nested and concurrent jobs cannot deadlock.
// Goroutines share only atomics and locks: channels, timers and WaitGroups would tie them to one synctest bubble.
package pool

import (
	"reflect"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/ballast/ballast/internal/stack"
	"github.com/ballast/ballast/internal/tuning"
)

// Job is a pointer to a struct that describes some work. Helpers get a copy of the struct, so Do must not change it.
// Its slices of numbers may point into the caller's stack.
type Job[J any] interface {
	*J
	Do(piece int)
}

// MaxThreads bounds the thread count.
const MaxThreads = 1024

var (
	threads, defaultThreads atomic.Int32
	// missedWork adds up jobs that were each too short to start a helper for, so that a run of them does start one.
	missedWork atomic.Int64
	// engaged is the helpers that all the open jobs have asked for.
	engaged atomic.Int32
	// isPooling says that a job holds memory for a whole team.
	isPooling atomic.Bool
)

// SetThreads sets the thread count. Zero or less restores the default.
func SetThreads(n int) { threads.Store(int32(max(0, min(n, MaxThreads)))) }

// SetDefaultThreads replaces GOMAXPROCS as the default thread count.
func SetDefaultThreads(n int) { defaultThreads.Store(int32(min(n, MaxThreads))) }

// Threads returns the most goroutines that work on one job. The process has at most one less helpers.
func Threads() int {
	if stack.LayoutError != nil {
		return 1
	}
	if n := threads.Load(); n > 0 {
		return int(n)
	}
	if n := defaultThreads.Load(); n > 0 {
		return int(n)
	}
	return min(runtime.GOMAXPROCS(0), MaxThreads)
}

// Team says who may work on a job. The zero Team is the caller alone.
type Team struct {
	Helpers  int
	threads  int
	nanos    float64
	isolated bool
}

// Plan returns the team for a job that would take one thread about nanos nanoseconds.
func Plan(nanos float64) Team {
	if nanos < 2*tuning.LeastShare {
		return Team{}
	}
	if nanos < tuning.WakingWork && helpers.Load() == 0 && !watching.Load() && !isTraced() {
		if missedWork.Add(int64(nanos)) < tuning.WakingWork {
			return Team{}
		}
		missedWork.Store(0)
	}
	team := newTeam(nanos, tuning.LeastShare)
	if team.Helpers > 1 {
		// A job within another's piece will mostly be done by its caller alone, so it is not cut finely for helpers that are
		// engaged. A long one still is, since they may come free.
		free := team.threads - 1 - int(engaged.Load())
		team.Helpers = min(team.Helpers, max(1, free, int(min(nanos/tuning.CrowdedShare, MaxThreads))))
	}
	return team
}

// PlanIsolated is Plan for a job that runs the user's code. Its helpers are started by the caller and end with the
// job, so that code stays in the caller's synctest bubble and keeps its profiler labels.
func PlanIsolated(nanos float64) Team {
	team := newTeam(nanos, tuning.WakingWork/2)
	team.isolated = true
	return team
}

func newTeam(nanos, share float64) Team {
	n := Threads()
	return Team{Helpers: max(0, int(min(float64(n), nanos/share))-1), threads: n, nanos: nanos}
}

// BeginPooling reports whether the caller may take scratch memory for all of a team's threads. If so, it must call EndPooling.
// Only one job at a time may, or T callers could take memory for T² threads.
func BeginPooling() bool { return isPooling.CompareAndSwap(false, true) }

// EndPooling lets another job do so.
func EndPooling() { isPooling.Store(false) }

// Run calls job.Do once for each piece, and returns when all have ended.
// A panic or runtime.Goexit in a helper's piece stops the job and is repeated in the caller.
func Run[J any, P Job[J]](job P, pieces int, team Team) { runOn(job, pieces, team, nil) }

// runOn is Run with a crew's batch, or with nil.
func runOn[J any, P Job[J]](job P, pieces int, team Team, kept *batch) {
	hidden := stack.Hide(unsafe.Pointer(job))
	team.Helpers = min(team.Helpers, pieces-1)
	if canTrace && isTraced() && team.Helpers > 0 { // the constant spares a call, since a generic caller may not inline isTraced
		traced[J](P(hidden), pieces, team.Helpers, team.isolated && kept == nil)
		return
	}
	if team.Helpers > 0 && share(typed[J, P]{}, hidden, stack.WordsWithin((*J)(job)), pieces, team, kept) {
		runtime.KeepAlive(job)
		return
	}
	for piece := range pieces {
		P(hidden).Do(piece)
	}
}

// share runs a job with helpers, unless it has operands on the caller's stack that are not worth copying.
// onStack has a bit for each word of the job that may point there. kept is a crew's batch, or nil.
func share(d doer, job unsafe.Pointer, onStack uint64, pieces int, team Team, kept *batch) bool {
	b, layout := kept, d.layout()
	if kept == nil {
		b = batches.Get().(*batch)
	}
	// The collector does not scan this copy. The original keeps its referents alive.
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&b.job)), unsafe.Sizeof(b.job))[:layout.Size()], unsafe.Slice((*byte)(job), layout.Size()))
	isShared := b.standIns.find(layout, &b.job, onStack) && b.standIns.nanos() <= team.nanos/tuning.CopyShare
	if isShared {
		copies := b.standIns.copyIn(job, &b.job)
		b.run(d, pieces, team)
		b.standIns.copyOut(job, copies)
	}
	if kept == nil {
		batches.Put(b)
	}
	return isShared
}

// doer runs a piece of a job whose type it alone knows. Unlike a closure, it needs no allocation.
type doer interface {
	do(job unsafe.Pointer, piece int)
	layout() reflect.Type
}

type typed[J any, P Job[J]] struct{}

func (typed[J, P]) do(job unsafe.Pointer, piece int) { P(job).Do(piece) }

func (typed[J, P]) layout() reflect.Type { return reflect.TypeFor[J]() }

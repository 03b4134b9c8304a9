package pool

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ballast/ballast/internal/stack"
	"github.com/ballast/ballast/internal/tuning"
)

type funcJob struct{ do func(piece int) }

func (j *funcJob) Do(piece int) { j.do(piece) }

var escaped func(int)

// run puts do on the heap, as operands must be for helpers to join.
func run(pieces int, team Team, do func(piece int)) {
	if pieces < 0 {
		escaped = do
	}
	Run(&funcJob{do}, pieces, team)
}

const long = 1e9 // nanoseconds

func withThreads(t *testing.T, n int) {
	SetThreads(n)
	t.Cleanup(func() { SetThreads(0) })
	for helpers.Load() > 0 { // those of earlier tests
		runtime.Gosched()
	}
}

// meet returns only once n goroutines have called it.
func meet(arrived *atomic.Int32, n int32) {
	for arrived.Add(1); arrived.Load() < n; {
		runtime.Gosched()
	}
}

func TestEveryPieceRunsOnce(t *testing.T) {
	for _, threads := range []int{1, 2, 3, 8} {
		withThreads(t, threads)
		for pieces := range 70 {
			for _, team := range []Team{Plan(long), PlanIsolated(long)} {
				runs := make([]int, pieces)
				run(pieces, team, func(piece int) { runs[piece]++ })
				for piece, n := range runs {
					if n != 1 {
						t.Fatalf("%d threads: piece %d of %d ran %d times", threads, piece, pieces, n)
					}
				}
			}
		}
	}
}

// The pieces wait for each other, so this ends only if the whole team turns up: first in a bubble, and first outside.
func TestTeamWorksAtOnceAcrossBubbles(t *testing.T) {
	for _, plan := range []func(float64) Team{Plan, PlanIsolated} {
		together := func(t *testing.T) {
			withThreads(t, 4)
			var arrived atomic.Int32
			run(4, plan(long), func(int) { meet(&arrived, 4) })
		}
		synctest.Test(t, together)
		together(t)
		synctest.Test(t, together)
	}
}

func TestNestedAndConcurrentJobsKeepTheCap(t *testing.T) {
	withThreads(t, 3)
	var done atomic.Int32
	var callers sync.WaitGroup
	for range 2 * len(board) {
		callers.Go(func() {
			run(8, PlanIsolated(long), func(int) {
				run(8, Plan(long), func(int) {
					if n := helpers.Load(); n > 2 {
						t.Errorf("%d helpers for 3 threads", n)
					}
					done.Add(1)
					runtime.Gosched()
				})
			})
		})
	}
	callers.Wait()
	if got, want := int(done.Load()), 2*len(board)*8*8; got != want {
		t.Errorf("%d pieces ran, want %d", got, want)
	}
}

func TestHelpersFailureReachesTheCaller(t *testing.T) {
	for want, fail := range map[any]func(){"boom": func() { panic("boom") }, nil: runtime.Goexit} {
		withThreads(t, 2)
		outcome := make(chan any)
		go func() {
			returned := false
			defer func() {
				if value := recover(); returned {
					outcome <- "returned"
				} else {
					outcome <- value
				}
			}()
			var arrived atomic.Int32
			run(2, Plan(long), func(piece int) {
				if meet(&arrived, 2); piece == 1 { // the helper's seat
					fail()
				}
			})
			returned = true
		}()
		if got := <-outcome; got != want {
			t.Errorf("the caller ended with %v, want %v", got, want)
		}
	}
}

func TestCallersPanicWaitsForHelpers(t *testing.T) {
	withThreads(t, 2)
	var arrived atomic.Int32
	var finished atomic.Bool
	defer func() {
		if recover() == nil || !finished.Load() {
			t.Error("the panic was lost, or overtook a helper")
		}
	}()
	run(2, Plan(long), func(piece int) {
		if meet(&arrived, 2); piece == 0 {
			panic("boom")
		}
		for range 1000 {
			runtime.Gosched()
		}
		finished.Store(true)
	})
}

type countJob struct{ counts []int }

// Do grows the stack, which moves counts if it lives there.
func (j *countJob) Do(piece int) { j.counts[piece] += depth(100 * piece) }

func depth(n int) int {
	if n == 0 {
		runtime.Gosched()
		return 0
	}
	return depth(n-1) + 1
}

func TestOperandsOnAMovingStack(t *testing.T) {
	withThreads(t, 4)
	isShared := Helped(func() {
		var counts [64]int
		Run(&countJob{counts[:]}, len(counts), Plan(long))
		for piece, n := range counts {
			if n != 100*piece {
				t.Fatalf("piece %d counted %d", piece, n)
			}
		}
	})
	if !isShared {
		t.Error("a slice on the stack kept the helpers away")
	}
}

// aliasJob writes through one slice what it then reads through another.
type aliasJob struct {
	isAliased  bool
	all, empty []int32
	nested     struct{ tail []int32 }
	seen       []bool
}

func (j *aliasJob) Do(piece int) {
	j.all[10+piece] = int32(piece + 1)
	j.seen[piece] = j.isAliased && j.nested.tail[piece] == int32(piece+1) && j.all[0] == 7
}

func TestCopiesOfAStackOverlapAsTheOriginalsDo(t *testing.T) {
	withThreads(t, 4)
	isShared := Helped(func() {
		all, seen := [40]int32{7}, [16]bool{}
		job := aliasJob{isAliased: true, all: all[:30:30], empty: all[35:35:35], seen: seen[:]}
		job.nested.tail = all[10:]
		Run(&job, len(seen), Plan(long))
		for piece, ok := range seen {
			if !ok || all[10+piece] != int32(piece+1) {
				t.Fatalf("piece %d saw %v and left %d", piece, ok, all[10+piece])
			}
		}
	})
	if !isShared {
		t.Error("no helper took part")
	}
}

type sumJob struct{ sum *int }

func (j *sumJob) Do(piece int) { *j.sum += depth(100 * piece) }

func TestWhatCannotBeCopiedOrIsNotWorthItStaysOnTheCaller(t *testing.T) {
	if !stack.HoldsOperands {
		t.Skip("operands are on the heap in this build")
	}
	withThreads(t, 4)
	if Helped(func() {
		var sum int
		var counts [8000]int
		Run(&sumJob{&sum}, 10, Plan(long))
		Run(&countJob{counts[:]}, 3, Plan(4*tuning.LeastShare))
		if sum != 4500 || counts[2] != 200 {
			t.Errorf("counted %d and %d", sum, counts[2])
		}
	}) {
		t.Error("a helper took part")
	}
}

// A bubble's clock moves only while the caller is durably blocked, which it is not on a mutex.
func TestAHelperMaySleepInABubble(t *testing.T) {
	SetThreads(MaxThreads) // so that no helper left from another test fills the cap
	defer SetThreads(0)
	for range 20 {
		synctest.Test(t, func(t *testing.T) {
			started, begin := make(chan struct{}), time.Now()
			run(2, PlanIsolated(1e9), func(piece int) {
				if piece == 0 {
					<-started
					return
				}
				close(started)
				time.Sleep(time.Hour)
			})
			if took := time.Since(begin); took != time.Hour {
				t.Errorf("the job took %v, want its helper's hour", took)
			}
		})
	}
}

func TestACrewStaysInItsBubbleAndLeavesNobody(t *testing.T) {
	withThreads(t, 4)
	synctest.Test(t, func(t *testing.T) {
		crew, begin := PlanIsolated(long).Keep(), time.Now()
		for round := range 50 {
			var arrived atomic.Int32
			job := &funcJob{func(piece int) {
				// A helper may leave just as a job begins, so this waits only for those that are alive.
				for arrived.Add(1); arrived.Load() <= helpers.Load(); {
					runtime.Gosched()
				}
				if round%10 == 9 && piece == round/10%4 {
					time.Sleep(time.Hour)
				}
			}}
			stack.Escape(job)
			RunWith(job, 4, crew)
		}
		if crew.Dismiss(); helpers.Load() != 0 || engaged.Load() != 0 || time.Since(begin) != 5*time.Hour {
			t.Errorf("%d helpers are left and %d engaged, after %v", helpers.Load(), engaged.Load(), time.Since(begin))
		}
	})
}

func TestAJobWithinAnotherIsNotCutForEngagedHelpers(t *testing.T) {
	const short = tuning.CrowdedShare / 2
	for outer, want := range map[int]int{8: 1, 3: 5} {
		withThreads(t, 8)
		var arrived atomic.Int32
		run(outer, Plan(long), func(int) {
			defer meet(&arrived, int32(outer)) // helpers count as engaged only until the caller runs out of pieces
			if got, forLong := Plan(short).Helpers, Plan(long).Helpers; got != want || forLong != 7 {
				t.Errorf("within %d pieces a short job has %d helpers and a long one %d, want %d and 7", outer, got, forLong, want)
			}
		})
	}
	if got := Plan(short).Helpers; got != 7 {
		t.Errorf("afterwards it has %d", got)
	}
}

package pool

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/ballast/ballast/internal/stack"
	"github.com/ballast/ballast/internal/tuning"
)

// jobWords holds a copy of a job's struct.
type jobWords [512 / stack.WordSize]uintptr

// batch is one job in progress, with all that its caller and its helpers share.
type batch struct {
	job        jobWords
	standIns   standIns
	doer       doer
	isolated   bool
	yieldEvery int
	helperCap  int32
	// Each worker starts on a seat of its own, so that a repeated job finds its data in the same core's cache.
	seats  []seat
	vacant atomic.Int32
	// gate is read-locked by each helper at work, and write-locked while the batch is not open.
	gate    sync.RWMutex
	stopped atomic.Bool // no further piece is to be started
	failure atomic.Pointer[failure]
	// An isolated batch starts helpers of its own, which run serveOnce. That closure is made once, because a go statement
	// with arguments allocates. The caller waits until all have left, so none can stray into the batch's next job.
	serveOnce func()
	expected  atomic.Int32 // those helpers that have not yet left
	departed  sync.Cond    // signalled whenever one leaves
	// A crew keeps its batch for many jobs. While lingers is set, its helpers wait for round to change.
	isKept  bool
	_       cpu.CacheLinePad
	lingers atomic.Bool
	round   atomic.Uint32
	_       cpu.CacheLinePad
}

// seat is the range of pieces that one worker starts on. A worker that has finished its own takes from the others'.
type seat struct {
	next atomic.Int64
	end  int64
	_    [112]byte // a pair of cache lines to itself
}

// failure is the value of a helper's panic, or nil after runtime.Goexit.
type failure struct{ value any }

var batches = sync.Pool{New: func() any {
	b := new(batch)
	b.gate.Lock()
	b.departed.L = new(sync.Mutex)
	b.serveOnce = b.serveOwn
	return b
}}

func (b *batch) run(d doer, pieces int, team Team) {
	workers := team.Helpers + 1
	b.doer, b.isolated, b.helperCap = d, team.isolated, int32(team.threads-1)
	// A yield takes the scheduler's one lock, so the helpers together yield about as often as one alone would.
	b.yieldEvery = 1 + int(min(float64(team.Helpers)*tuning.YieldNanos/team.nanos, 1)*float64(pieces))
	b.seats = slices.Grow(b.seats[:0], workers)[:workers]
	for i := range b.seats {
		b.seats[i].next.Store(int64(pieces) * int64(i) / int64(workers))
		b.seats[i].end = int64(pieces) * int64(i+1) / int64(workers)
	}
	b.stopped.Store(false)
	b.vacant.Store(int32(team.Helpers))
	if b.gate.Unlock(); b.isKept {
		b.lingers.Store(true)
		b.round.Add(1)
	}

	if f := b.lead(); f != nil {
		if f.value == nil {
			runtime.Goexit()
		}
		panic(f.value)
	}
}

// lead is the caller's part. Even if its own piece panics, no helper is at work when it ends.
func (b *batch) lead() (f *failure) {
	wasIdle := idle.Load() > 0
	engaged.Add(int32(len(b.seats) - 1))
	notice, ended := post(b), false
	defer func() {
		engaged.Add(int32(1 - len(b.seats)))
		if !ended {
			b.stopped.Store(true)
		}
		withdraw(b, notice)
		b.close()
		f = b.failure.Swap(nil)
		if b.isolated && !b.isKept {
			b.sendAway()
		}
	}()
	wanted := len(b.seats) - 1 - int(b.expected.Load())
	enlist := func(int) { wanted -= recruit(b, wanted) }
	// Idle helpers are leaving to make room for isolated ones. To start without those could cost half of a job with two pieces.
	for polls := 0; b.isolated && wasIdle && wanted > 0 && polls < tuning.WaitPolls; polls++ {
		enlist(0)
	}
	awaitHelper(enlist)
	b.work(0, enlist)
	ended = true
	return nil
}

// close waits until no helper is at work, and keeps later ones out.
func (b *batch) close() {
	polls := tuning.WaitPolls
	if b.isKept { // to sleep costs the crew its helpers
		polls = tuning.IdleRounds * tuning.PollsPerRound / 4
	}
	for range polls {
		if b.gate.TryLock() {
			return
		}
	}
	b.lingers.Store(false)
	// The user's code may be waiting for a synctest bubble's clock, which moves past a Cond but not past a mutex.
	b.departed.L.Lock()
	for b.expected.Load() > 0 {
		b.departed.Wait()
	}
	b.departed.L.Unlock()
	b.gate.Lock()
}

// depart signals under the lock, so that it cannot wake the batch's next caller, who may be in another bubble.
func (b *batch) depart() {
	b.departed.L.Lock()
	defer b.departed.L.Unlock()
	b.expected.Add(-1)
	b.departed.Signal()
}

// help takes a vacant seat, if the batch is open and its kind of helper is wanted, and reports whether it did.
func (b *batch) help(isolated bool) bool {
	if b.vacant.Load() <= 0 || !b.gate.TryRLock() {
		return false
	}
	defer b.gate.RUnlock()
	if b.isolated != isolated {
		return false
	}
	left := b.vacant.Add(-1)
	if left < 0 {
		return false
	}
	ended := false
	defer func() {
		if !ended {
			b.failure.CompareAndSwap(nil, &failure{recover()})
			b.stopped.Store(true)
		}
	}()
	b.work(len(b.seats)-1-int(left), func(done int) {
		if done == 0 {
			noteHelp()
		} else if done%b.yieldEvery == 0 {
			yield()
		}
	})
	ended = true
	return true
}

// work does the pieces of one seat, and then what is left of the others'.
func (b *batch) work(first int, beforePiece func(done int)) {
	done := 0
	for i := 0; i < len(b.seats) && !b.stopped.Load(); i++ {
		s := &b.seats[(first+i)%len(b.seats)]
		for s.next.Load() < s.end && !b.stopped.Load() {
			beforePiece(done)
			if piece := s.next.Add(1) - 1; piece < s.end {
				b.doer.do(unsafe.Pointer(&b.job), int(piece))
				done++
			}
		}
	}
	if len(b.seats) > 2 && !b.stopped.Load() { // which spares the others a look at every seat, each in another core's cache
		b.stopped.Store(true)
	}
}

package pool

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sys/cpu"

	"github.com/ballast/ballast/internal/tuning"
)

var (
	helpers atomic.Int32 // alive, of both kinds
	idle    atomic.Int32 // of those, looking for work
	// board holds the open batches that any helper may join. With more callers than that, the cores are busy anyway.
	board [16]atomic.Pointer[batch]
	// posted changes whenever there is something new for an idle helper to see. They all poll it, so it shares its cache line with
	// no other counter.
	posted struct {
		_ cpu.CacheLinePad
		atomic.Uint32
		_ cpu.CacheLinePad
	}
	// claims counts the open isolated batches. Those start their own helpers, so idle ones exit to leave room under the cap.
	claims atomic.Int32
)

// post announces b, and returns its place on the board, if it has one.
func post(b *batch) *atomic.Pointer[batch] {
	defer posted.Add(1)
	if b.isolated {
		claims.Add(1)
		return nil
	}
	for i := range board {
		if board[i].CompareAndSwap(nil, b) {
			return &board[i]
		}
	}
	b.vacant.Store(0)
	return nil
}

func withdraw(b *batch, notice *atomic.Pointer[batch]) {
	if b.isolated {
		claims.Add(-1)
	}
	if notice != nil {
		notice.Store(nil)
	}
}

// recruit starts up to wanted helpers for b, as the process's cap allows, and returns how many it started.
func recruit(b *batch, wanted int) (started int) {
	wanted = min(wanted, int(b.vacant.Load()))
	if !b.isolated {
		wanted -= int(idle.Load())
	}
	for started < wanted {
		alive := helpers.Load()
		if alive >= b.helperCap {
			break
		}
		if !helpers.CompareAndSwap(alive, alive+1) {
			continue
		}
		started++
		if b.isolated {
			b.expected.Add(1)
			go b.serveOnce()
		} else {
			go serve()
		}
	}
	if started > 0 {
		// Go keeps the newest goroutine for the core that started it, and an idle core sleeps before it steals that one.
		// An empty goroutine takes that place, so that the last helper can start at once.
		go func() {}()
	}
	return started
}

// serve is the life of a shared helper.
func serve() {
	defer helpers.Add(-1)
	for {
		seen := posted.Load()
		if helpAny() {
			pollIfDue() // a run of short jobs, as in a factorisation, keeps every core as a long one does
		} else if !awaitNews(seen) {
			return
		}
	}
}

func helpAny() bool {
	for i := range board {
		if b := board[i].Load(); b != nil && b.help(false) {
			return true
		}
	}
	return false
}

// awaitNews reports whether something was posted before the helper should exit.
func awaitNews(seen uint32) bool {
	idle.Add(1)
	defer idle.Add(-1)
	// A yield takes the scheduler's one lock, so many helpers each yield less often.
	crowd := min(int(helpers.Load()), tuning.IdleRounds/tuning.LeastIdleRounds)
	for range tuning.IdleRounds / crowd {
		if claims.Load() > 0 {
			return false
		}
		for range crowd * tuning.PollsPerRound {
			if posted.Load() != seen {
				return true
			}
		}
		runtime.Gosched()
	}
	return false
}

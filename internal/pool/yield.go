package pool

import (
	"runtime"
	"sync/atomic"
	"time"
)

const pollEvery = 300 * time.Microsecond

var (
	origin   = time.Now()
	lastPoll atomic.Int64 // since origin
)

// Yield lets the rest of the process run. Long pieces call it between their steps. It does nothing without helpers.
func Yield() {
	if helpers.Load() > 0 {
		yield()
	}
}

// Poll is Yield for steps that are too short to give way after each. It gives way only when the network is due a poll.
func Poll() {
	if helpers.Load() > 0 {
		pollIfDue()
	}
}

func yield() {
	if !pollIfDue() {
		runtime.Gosched()
	}
}

// pollIfDue polls the network if no core is free to, and nobody has for a while. It reports whether it did.
func pollIfDue() bool {
	// A synctest bubble has another clock, which at worst makes this poll more often, or less.
	now, last := int64(time.Since(origin)), lastPoll.Load()
	due := max(now-last, last-now) > int64(pollEvery) && lastPoll.CompareAndSwap(last, now)
	return due && int(helpers.Load())+1 >= runtime.GOMAXPROCS(0) && pollNetwork()
}

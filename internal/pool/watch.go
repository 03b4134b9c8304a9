package pool

import (
	"runtime"
	"sync/atomic"
)

// A test that compares thread counts proves nothing unless helpers took part. On a busy machine a short job can end
// before any helper has woken, so while a test watches, the first job waits for one.

var watching, helped, unshareable atomic.Bool

// patience bounds that wait, in yields. It comes to some seconds.
const patience = 20_000_000

// Helped runs f, and reports whether a helper worked on any job meanwhile, and no job lost its helpers by pointing to
// a variable on the stack. It is for tests, one at a time.
func Helped(f func()) bool {
	helped.Store(false)
	unshareable.Store(false)
	watching.Store(true)
	defer watching.Store(false)
	f()
	return helped.Load() && !unshareable.Load()
}

// noteUnshareable is called for such a job.
func noteUnshareable() {
	if watching.Load() {
		unshareable.Store(true)
	}
}

// noteHelp is called by a helper that has found a piece to do.
func noteHelp() {
	if watching.Load() {
		helped.Store(true)
	}
}

func awaitHelper(enlist func(int)) {
	for i := 0; i < patience && watching.Load() && !helped.Load(); i++ {
		enlist(0)
		runtime.Gosched()
	}
}

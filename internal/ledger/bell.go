package ledger

import (
	"sync"
	"time"
)

// bell is how a write wakes a request. It rings exactly once for each wait.
//
// It has two forms, for users' testing/synctest bubbles. A request with patience for [Anyone] waits on a channel, which a
// bubble counts as blocked, so that its clock can reach a deadline. Any other waits for work that ends by itself, and that
// may be outside its bubble. It uses a mutex, which any goroutine may unlock, and which no bubble takes for a deadlock.
type bell struct {
	channel chan struct{}
	mutex   sync.Mutex
}

func (b *bell) prepare(patience Patience) {
	if patience == Anyone {
		b.channel = make(chan struct{}, 1)
	} else {
		b.mutex.Lock()
	}
}

func (b *bell) ring() {
	if b.channel != nil {
		b.channel <- struct{}{}
	} else {
		b.mutex.Unlock()
	}
}

// wait returns once the bell has rung.
func (b *bell) wait(t *tree) {
	if b.channel == nil {
		b.mutex.Lock()
		return
	}
	var ticks <-chan time.Time
	if t.process != nil { // whose watcher may not touch the channel, and leaves a note instead
		ticks = time.Tick(200 * time.Millisecond)
	}
	for {
		select {
		case <-b.channel:
			return
		case <-ticks:
			if t.process.unserved.Swap(false) {
				t.write(func() {})
			}
		}
	}
}

package ledger

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ballast/ballast/internal/host"
)

// process is what the default root has beyond other roots.
type process struct {
	machine func() uint64
	// running is the bytes of the jobs that will end by themselves. idle is what calls have given back, and is still
	// reserved for the next ones: see Loan.
	running, idle atomic.Int64

	samples usageSamples // guarded by the tree's lock

	// ended counts the times that a running job gave memory back, and so may have left garbage. tidied is that count at the
	// last collection.
	ended, tidied atomic.Int64

	nextTidy atomic.Int64 // in Unix nanoseconds
	shedding atomic.Bool
	unserved atomic.Bool // the watcher has left the head of the line for a waiting request to serve
}

// Default returns the root for the whole process.
func Default() *Budget { return defaultRoot() }

var defaultRoot = sync.OnceValue(func() *Budget {
	root := newMeasured(host.Memory)
	root.watch()
	return root
})

func newMeasured(machine func() uint64) *Budget {
	root := New("process", Unlimited)
	root.tree.process = &process{machine: machine}
	root.Measure()
	return root
}

func (p *process) measure(machine uint64) room { return p.samples.read().room(machine) }

// Measure brings the default root's limit up to date.
func (b *Budget) Measure() { b.tree.write(func() {}) }

// Running returns a reservation of no bytes under the default root, for a job that will end without a user's help and
// never waits while it holds any. Requests can safely wait for such a job.
func Running() *Reservation { return &Reservation{budget: Default(), running: true} }

// Attainable estimates the most that a request to the default root could get. If that seems less than need, it collects
// garbage and looks again. It errs on the high side while jobs run.
func Attainable(need int64) int64 {
	root := Default()
	estimate := func() int64 {
		root.tree.write(root.tree.recall)
		s := root.tree.published.Load()
		// What a running job has put on the heap counts twice: as reserved, and as measured.
		firm := s.of(rootID).used - s.of(rootID).cached - 2*root.tree.process.running.Load()
		return max(0, min(s.limit(rootID, s.room.live)-firm, s.limit(rootID, s.room.whole)))
	}
	if most := estimate(); need <= most {
		return most
	}
	root.tree.process.collect()
	return estimate()
}

// Tidy collects garbage for the sake of a cache, unless b is not under the default root, or that would take more than a
// twentieth of the time.
func (b *Budget) Tidy() {
	if p := b.tree.process; p != nil && time.Now().UnixNano() >= p.nextTidy.Load() {
		b.Collect()
	}
}

// TidyAfterJobs is [Budget.Tidy], if jobs have ended whose garbage may be a large part of memory.
func (b *Budget) TidyAfterJobs() {
	p, room := b.tree.process, b.tree.published.Load().room
	if p != nil && p.ended.Load() != p.tidied.Load() && room.grown < room.whole/8*7 {
		b.Tidy()
	}
}

// Collect collects garbage and measures the root again, if b is under the default root.
func (b *Budget) Collect() {
	if p := b.tree.process; p != nil {
		p.collect()
		b.Measure()
	}
}

// collect gives the heap's garbage back to the system, and lets unreachable operators close.
func (p *process) collect() {
	start := time.Now()
	p.tidied.Store(p.ended.Load())
	debug.FreeOSMemory()
	awaitCleanups()
	host.Refresh()
	p.nextTidy.Store(time.Now().Add(19 * time.Since(start)).UnixNano())
}

// awaitCleanups waits for the cleanups that collections have queued. It gives up once they make no progress for some tens of
// milliseconds, as when one of the program's own blocks. The bound is a count, because the clock stands still in a synctest bubble.
func awaitCleanups() {
	const mostYields = 50_000
	samples := []metrics.Sample{{Name: "/gc/cleanups/queued:cleanups"}, {Name: "/gc/cleanups/executed:cleanups"}}
	metrics.Read(samples)
	queued := samples[0].Value.Uint64()
	for yields, done := 0, samples[1].Value.Uint64(); done < queued && yields < mostYields; yields++ {
		runtime.Gosched()
		if metrics.Read(samples); samples[1].Value.Uint64() > done {
			yields, done = 0, samples[1].Value.Uint64()
		}
	}
}

// watch measures the root again after every collection, by way of an object that each one finds dead. So waiting requests
// and caches follow the heap and the cgroup's limit even when nobody asks for memory.
func (b *Budget) watch() {
	runtime.AddCleanup(new(*byte), func(b *Budget) {
		t := b.tree
		t.writeFrom(watcher, t.recall)
		if t.published.Load().excess(rootID) > 0 && t.process.shedding.CompareAndSwap(false, true) {
			go func() { // cleanups run one at a time, and this writes to disk
				defer t.process.shedding.Store(false)
				b.shed(watcher)
			}()
		}
		b.watch()
	}, b)
}

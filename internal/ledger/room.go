package ledger

import "runtime/metrics"

// leastRoom is there however full the heap is, so that small jobs always run.
const leastRoom = 16 << 20

// room is what the default root may grant, beside the Go runtime's own memory. Each figure counts more of that than the
// one before, and so is smaller.
type room struct {
	whole    int64 // beside none of it
	live     int64 // beside what is in use. This is the root's limit.
	resident int64 // and the free heap that the system has yet to get back. A grant beyond this needs a collection first.
	grown    int64 // and the heap's growth until its next collection. Caches give way beyond this.
}

var unmeasured = room{Unlimited, Unlimited, Unlimited, Unlimited}

// cache returns how far caches may fill the root. The last quarter is for calls, products and the program's own growth,
// which would otherwise push blocks out as soon as they were in.
func (r room) cache() int64 {
	if r == unmeasured {
		return Unlimited
	}
	return r.grown / 4 * 3
}

// usage is the Go runtime's memory, in bytes.
type usage struct {
	limit          uint64 // GOMEMLIMIT
	mapped         uint64 // all of it, which includes the next three
	released, free uint64 // unused heap that the system has got back, and that it has not
	objects        uint64 // alive, or not yet found dead
	marked, goal   uint64 // the heap after the last collection, and at the next
}

var usageNames = [...]string{
	"/gc/gomemlimit:bytes", "/memory/classes/total:bytes", "/memory/classes/heap/released:bytes", "/memory/classes/heap/free:bytes",
	"/memory/classes/heap/objects:bytes", "/gc/heap/live:bytes", "/gc/heap/goal:bytes",
}

// usageSamples is the buffer for reading them.
type usageSamples [len(usageNames)]metrics.Sample

func (samples *usageSamples) read() usage {
	for i, name := range usageNames {
		samples[i].Name = name
	}
	metrics.Read(samples[:])
	value := func(i int) uint64 { return samples[i].Value.Uint64() }
	return usage{value(0), value(1), value(2), value(3), value(4), value(5), value(6)}
}

// room counts the heap's growth only against caches. They are outside the heap, where the collector does not see them,
// while GOMEMLIMIT makes it run in time for what is on the heap. It counts that growth only up to double, since with
// GOGC=off the goal is all the memory there is.
func (u usage) room(machine uint64) room {
	allowed := min(machine, u.limit)
	allowed -= allowed / 16
	beside := func(taken uint64) int64 { return max(int64(allowed-min(taken, allowed)), leastRoom) }
	resident := u.mapped - u.released
	grown := resident - u.free - u.objects + min(u.goal, 2*u.marked)
	return room{beside(0), beside(resident - u.free), beside(resident), beside(max(resident, grown))}
}

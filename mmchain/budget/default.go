package budget

import (
	"runtime/metrics"
	"sync"

	"github.com/ballast/ballast/internal/host"
)

// Default returns the root for the whole process. Its limit is the least of GOMEMLIMIT, the cgroup's limit and physical
// memory, less a sixteenth, and less what the Go runtime uses or its heap will grow to before the next collection.
// In an MPI job, the cgroup's limit and physical memory are first divided among the host's ranks.
// That is measured again by this call and by every change in the tree. [Budget.SetLimit] can only lower it.
//
// Reserve from it only for memory outside the Go heap, which it would otherwise count twice.
func Default() *Budget {
	root := defaultRoot()
	root.tree.write(func(*snapshot) {})
	return root
}

var defaultRoot = sync.OnceValue(func() *Budget {
	root := New("process", Unlimited)
	root.tree.measure = func() int64 { return readUsage().room(host.Memory()) }
	return root
})

// usage is the Go runtime's memory, in bytes.
type usage struct{ limit, mapped, released, live, goal uint64 }

func readUsage() usage {
	samples := []metrics.Sample{
		{Name: "/gc/gomemlimit:bytes"}, {Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
		{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/goal:bytes"},
	}
	metrics.Read(samples)
	value := func(i int) uint64 { return samples[i].Value.Uint64() }
	return usage{value(0), value(1), value(2), value(3), value(4)}
}

// room counts the heap's growth only up to double, since with GOGC=off the goal is all the memory there is.
func (u usage) room(machine uint64) int64 {
	allowed := min(machine, u.limit)
	allowed -= allowed / 16
	taken := max(u.mapped-u.released, min(u.goal, 2*u.live))
	return int64(allowed - min(taken, allowed))
}

// Package host says how much of its machine's memory this process may count on.
package host

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// lifetime is how long a reading is trusted. A container's limit can change, but reading it takes several files.
const lifetime = 250 * time.Millisecond

var (
	// sharers is the number of processes that divide the memory, or zero until ShareAmong is called.
	sharers   atomic.Int64
	providers = []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem}
	latest    atomic.Pointer[reading]
)

type reading struct {
	bytes uint64
	at    time.Time
}

// ShareAmong declares that so many processes, this one included, take equal parts of the machine's memory.
func ShareAmong(processes int) { sharers.Store(int64(processes)) }

// Memory returns this process's part, in bytes, of the lesser of physical memory and the cgroup's limit.
func Memory() uint64 {
	r := latest.Load()
	if r == nil || time.Since(r.at).Abs() > lifetime {
		r = &reading{math.MaxInt, time.Now()}
		for _, provider := range providers {
			if limit, err := provider(); err == nil { // an error means that there is no such limit to be found
				r.bytes = min(r.bytes, limit)
			}
		}
		latest.Store(r)
	}
	return r.bytes / uint64(max(sharers.Load(), 1))
}

// Refresh makes the next call of [Memory] read the limits again.
func Refresh() { latest.Store(nil) }

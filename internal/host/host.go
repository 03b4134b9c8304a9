// Package host says how much of its machine's memory this process may count on.
package host

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// sharers is the number of processes that divide the memory, or zero until ShareAmong is called.
var sharers atomic.Int64

// ShareAmong declares that so many processes, this one included, take equal parts of the machine's memory.
func ShareAmong(processes int) { sharers.Store(int64(processes)) }

// Memory returns this process's part, in bytes, of the lesser of physical memory and the cgroup's limit.
func Memory() uint64 { return wholeMemory() / uint64(max(sharers.Load(), 1)) }

var wholeMemory = sync.OnceValue(func() uint64 {
	least := uint64(math.MaxInt)
	for _, provider := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		if limit, err := provider(); err == nil { // an error means that there is no such limit to be found
			least = min(least, limit)
		}
	}
	return least
})

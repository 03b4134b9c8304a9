package guest

import (
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
)

// ourGoroutines returns the stacks of those that Ballast started.
func ourGoroutines() (stacks []string) {
	text := make([]byte, 1<<20)
	for stack := range strings.SplitSeq(string(text[:runtime.Stack(text, true)]), "\n\n") {
		if _, creator, _ := strings.Cut(stack, "\ncreated by "); strings.Contains(creator, "/ballast/") && !strings.Contains(creator, "/guest.") {
			stacks = append(stacks, stack)
		}
	}
	return stacks
}

// With no goroutine, and no timer to start one, Ballast has nothing to use a CPU with.
func TestIdlenessLeavesNoGoroutineAndNoScratch(t *testing.T) {
	all := everything(t)
	backend.SetThreads(4)
	defer backend.SetThreads(0)
	a, c, outputs := random[float64](400, 400), blas.NewMatrix[float64](400, 400), newOutputs(len(all))
	collected := func(times int) int64 {
		for range times {
			runtime.GC()
		}
		return metric(liveHeap)
	}
	before := collected(2)
	crowd(t, all, outputs, 0, func() {})
	blas.Gemm(blas.Trans, blas.Trans, 1, a, a, 0, c)
	for patience := time.Now().Add(time.Minute); len(ourGoroutines()) > 0; time.Sleep(time.Millisecond) {
		if time.Now().After(patience) {
			t.Fatalf("still running: %s", ourGoroutines())
		}
	}
	const leastScratch = 256 << 10
	if after := collected(2); after-before > leastScratch {
		t.Errorf("%d bytes were not given back", after-before)
	}
	runtime.KeepAlive(all)
	runtime.KeepAlive([...][]float64{a.Data, c.Data})
	runtime.KeepAlive(outputs)
}

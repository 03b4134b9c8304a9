package guest

import (
	"errors"
	"flag"
	"math/rand/v2"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/mmchain"
)

var soak = flag.Duration("soak", 0, "the least time for which the crowd of callers runs")

const (
	liveHeap = "/gc/heap/live:bytes"
	threads  = "/sched/threads/total:threads"
)

func metric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// crowd has a caller for each output do work at random: twice, and then until the time is up. It returns how much.
func crowd(t *testing.T, all []work, outputs [][]byte, least time.Duration, between func()) int64 {
	var callers sync.WaitGroup
	var calls atomic.Int64
	end := time.Now().Add(least)
	for caller, output := range outputs {
		callers.Go(func() {
			source := rand.New(rand.NewPCG(uint64(caller), 0))
			for turn := 0; turn < 2 || time.Now().Before(end); turn++ {
				if err := all[(caller+turn*source.IntN(len(all)))%len(all)].check(output); err != nil {
					t.Error(err)
					return
				}
				calls.Add(1)
				between()
			}
		})
	}
	callers.Wait()
	return calls.Load()
}

func newOutputs(n int) [][]byte {
	return slices.Collect(slices.Chunk(make([]byte, n*outputBytes), outputBytes))
}

// In a crowd most calls find no free helper, so here each runs alone.
func TestHelpersGiveTheSerialResults(t *testing.T) {
	all := everything(t)
	backend.SetThreads(3)
	defer backend.SetThreads(0)
	for _, w := range all {
		var err error
		if wasHelped := pool.Helped(func() { err = w.check(newOutput()) }); err != nil || !wasHelped {
			t.Errorf("%s: helpers took part: %v; error: %v", w.name, wasHelped, err)
		}
	}
}

func TestACrowdGetsTheSerialResults(t *testing.T) {
	all, callers := everything(t), 1000
	if testing.Short() {
		callers = len(all)
	}
	outputs := newOutputs(callers)
	runtime.GC()
	runtime.GC()
	heap, started := metric(liveHeap), metric(threads)
	var mu sync.Mutex
	var mostHeap, mostThreads int64
	observe := func() {
		if mu.TryLock() {
			defer mu.Unlock()
			mostHeap, mostThreads = max(mostHeap, metric(liveHeap)-heap), max(mostThreads, metric(threads)-started)
		}
	}
	calls := crowd(t, all, outputs, *soak, observe)
	runtime.GC() // which counts the scratch memory that is kept for reuse
	observe()
	t.Logf("%d calls by %d goroutines took %d more threads, and %d MiB more heap", calls, callers, mostThreads, mostHeap>>20)
	// A caller that is preempted keeps its scratch memory, so the bound is for each.
	if mostThreads > int64(2*runtime.GOMAXPROCS(0)+8) || mostHeap > int64(callers)<<19+16<<20 {
		t.Error("that is too much")
	}
	runtime.KeepAlive(outputs)
	runtime.KeepAlive(all)
}

func TestOneProcessorIsEnough(t *testing.T) {
	all := everything(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer backend.SetThreads(0)
	for _, n := range []int{0, 4} {
		backend.SetThreads(n)
		crowd(t, all, newOutputs(len(all)), 0, func() {})
	}
}

func TestTheThreadCountMayChangeAtAnyTime(t *testing.T) {
	all := everything(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	defer backend.SetThreads(0)
	var changes atomic.Int32
	crowd(t, all, newOutputs(len(all)), *soak/20, func() {
		n := int(changes.Add(1))
		runtime.GOMAXPROCS(1 + n%4)
		backend.SetThreads(n % 3 * 2)
	})
}

func TestCallersSurviveEachOthersPanicsAndAClose(t *testing.T) {
	backend.SetThreads(3)
	defer backend.SetThreads(0)
	const rows, callers = 40_000, 8
	op, v := packed(t, randomSparse[float64](t, rows, side)), random[float64](side, 1)
	want := make([]float64, side)
	if err := op.XtXv(t.Context(), want, v.Data); err != nil {
		t.Fatal(err)
	}
	var group, begun sync.WaitGroup
	begun.Add(callers)
	for caller := range callers {
		group.Go(func() {
			dst, hasBegun := blas.NewMatrix[float64](side, 1), sync.OnceFunc(begun.Done)
			defer hasBegun()
			for turn, err := 0, error(nil); !errors.Is(err, mmchain.ErrClosed); turn++ {
				panics := (caller+turn)%2 == 0
				recovered := recovering(func() {
					err = op.Apply(t.Context(), dst, v, nil, func(firstRow int, z blas.Matrix[float64], _ []float64) error {
						if panics && firstRow+z.Rows == rows {
							panic(caller)
						}
						return nil
					})
				})
				asPlanned := panics && recovered == caller || !panics && err == nil && slices.Equal(dst.Data, want)
				if !asPlanned && !errors.Is(err, mmchain.ErrClosed) {
					t.Errorf("caller %d got the error %v, and the panic of caller %d", caller, err, recovered)
					return
				}
				if turn > 0 {
					hasBegun()
				}
			}
		})
	}
	begun.Wait()
	if err := op.Close(); err != nil {
		t.Error(err)
	}
	group.Wait()
}

// recovering returns the int with which f panics, or -1.
func recovering(f func()) (value int) {
	defer func() {
		if r := recover(); r != nil {
			value = r.(int)
		}
	}()
	f()
	return -1
}

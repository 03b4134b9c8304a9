package pressure

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

const tenMegabytes = 100_000 // rows

func TestOperatorsAddUp(t *testing.T) {
	inChild(t, func() {
		x := newCSR(tenMegabytes, 1000)
		want, operators := packedChain(t, x), make([]*mmchain.Operator[float64], 3*limit()/10e6)
		for i := range operators {
			operators[i] = must(mmchain.FromCSR(t.Context(), x, mmchain.Packed()))
		}
		resident := int64(0)
		for _, op := range operators {
			expectChain(t, op, want)
			resident += op.Plan().Memory.Resident.Total()
		}
		if used := budget.Default().Status().Used; resident < limit()/3 || used < resident*9/10 {
			t.Errorf("%d bytes of blocks are in memory, and %d are reserved", resident, used)
		}
		for _, op := range operators {
			check(t, op.Close())
		}
		if used := budget.Default().Status().Used; used != 0 {
			t.Errorf("%d bytes are still reserved", used)
		}
	})
}

func openFiles() int { return len(must(filepath.Glob("/proc/self/fd/*"))) }

// eventually collects garbage until a condition holds.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for tries := 0; !holds(); tries++ {
		if runtime.GC(); tries == 3000 {
			t.Fatal("never: " + what)
		}
		time.Sleep(time.Millisecond)
	}
}

func TestDroppedOperatorsGiveBackMemoryAndFiles(t *testing.T) {
	inChild(t, func() {
		x := newCSR(tenMegabytes, 1000)
		want, files := packedChain(t, x), openFiles()
		for i := range 3 * limit() / 10e6 {
			var op *mmchain.Operator[float64]
			options := []mmchain.Option{mmchain.Packed(), mmchain.Progress(func(mmchain.Status) { runtime.KeepAlive(op) })}
			if i%8 == 0 {
				options = append(options, mmchain.MemoryLimit(20*mebibyte))
			}
			op = must(mmchain.FromCSR(t.Context(), x, options...))
			expectChain(t, op, want)
		}
		eventually(t, "all is given back", func() bool { return budget.Default().Status().Used == 0 && openFiles() <= files+2 }) // the poller's
	})
}

func TestSmallOperatorsNeedNoMapping(t *testing.T) {
	inChild(t, func() {
		x := newCSR(10, 100)
		want, operators := packedChain(t, x), make([]*mmchain.Operator[float64], 100_000)
		for i := range operators {
			operators[i] = must(mmchain.FromCSR(t.Context(), x, mmchain.Packed()))
		}
		for _, op := range operators {
			expectChain(t, op, want)
		}
		if mappings := strings.Count(string(must(os.ReadFile("/proc/self/maps"))), "\n"); mappings > 1000 {
			t.Errorf("%d mappings", mappings)
		}
	}, "GOMEMLIMIT=1GiB")
}

func TestScratchFollowsThreadsNotProcessors(t *testing.T) {
	inChild(t, func() {
		const width = 1000
		op := must(mmchain.FromCSR(t.Context(), newCSR(20_000, 100), mmchain.Packed(), mmchain.MaxRightColumns(width)))
		v, dst, before := newDense(100, width), newDense(100, width), status("VmRSS")
		for range 12 {
			check(t, op.Apply(t.Context(), dst, v, nil, func(int, blas.Matrix[float64], []float64) error {
				runtime.Gosched() // after which any P may run this goroutine
				return nil
			}))
		}
		if growth, p := backendtest.PeakRSS(t)-before, op.Plan(); growth > p.PeakBytes-p.SourceBytes || p.Problem.Threads != 2 {
			t.Errorf("it grew by %d bytes, with the plan\n%v", growth, p)
		}
	}, "GOMAXPROCS=64")
}

func TestALargeLiveHeapLeavesTheRest(t *testing.T) {
	inChild(t, func() {
		x := newCSR(int(limit()*48/100/128), 1000)
		runtime.GC()
		if headroom := budget.Default().Headroom(); headroom < limit()/3 {
			t.Errorf("the headroom is %d bytes", headroom)
		}
		for _, options := range [][]mmchain.Option{nil, {mmchain.Packed()}} {
			op := must(mmchain.FromCSR(t.Context(), x, append(options, mmchain.MemoryLimit(limit()*88/100), mmchain.CallerMemory(24, 0))...))
			must(chain(t, op))
			check(t, op.Close())
		}
		must(mmchain.Product(t.Context(), outer(side(limit()/4))))
		runtime.KeepAlive(x)
	})
}

func TestBlocksFollowTheHeapAndTheLimit(t *testing.T) {
	inChild(t, func() {
		x := newCSR(tenMegabytes, 1000)
		want, operators := packedChain(t, x), make([]*mmchain.Operator[float64], limit()/2/10e6)
		for i := range operators {
			operators[i] = must(mmchain.FromCSR(t.Context(), x, mmchain.Packed()))
		}
		resident := func() (bytes int64) {
			for _, op := range operators {
				bytes += op.Plan().Memory.Resident.Total()
			}
			return bytes
		}
		all := resident()
		comeBack := func() bool {
			debug.FreeOSMemory()
			for _, op := range operators {
				expectChain(t, op, want)
			}
			return resident() == all
		}
		large := newDense(int(limit()/3/8), 1)
		eventually(t, "blocks give way to the heap", func() bool { return resident() < all/2 })
		runtime.KeepAlive(large)
		eventually(t, "they come back", comeBack)

		debug.SetMemoryLimit(limit() / 4)
		eventually(t, "blocks give way to a lower limit", func() bool { return resident() < limit()/4 })
		debug.SetMemoryLimit(limit())
		eventually(t, "they come back again", comeBack)
	})
}

func TestALimitOnTheAddressSpace(t *testing.T) {
	inChild(t, func() {
		x := newCSR(tenMegabytes, 1000)
		want, space := packedChain(t, x), uint64(status("VmSize")+400*mebibyte)
		check(t, unix.Setrlimit(unix.RLIMIT_AS, &unix.Rlimit{Cur: space, Max: space}))
		operators := make([]*mmchain.Operator[float64], 45)
		for i := range operators {
			operators[i] = must(mmchain.FromCSR(t.Context(), x, mmchain.Packed()))
			expectChain(t, operators[i], want)
		}
		if first, last := operators[0].Plan(), operators[44].Plan(); first.Candidate.Strategy != plan.InMemory || last.DiskBytes == 0 {
			t.Errorf("the first is\n%v\nand the last\n%v", first, last)
		}
		if _, err := mmchain.Product(t.Context(), outer(side(500*mebibyte))); !errors.Is(err, memory.ErrRefused) {
			t.Errorf("a product beyond the address space gave %v", err)
		}
		runtime.KeepAlive(operators)
	}, "GOMEMLIMIT=2GiB")
}

func TestACallBorrowsWhatThereIs(t *testing.T) {
	inChild(t, func() {
		const cols = 1 << 20 // so that an accumulator has 8 MiB
		op := must(mmchain.FromCSR(t.Context(), newCSR(3*tenMegabytes, cols), mmchain.Packed()))
		want, root := must(chain(t, op)), budget.Default()
		root.SetLimit(18 * mebibyte) // which the blocks fill, until the call needs its one accumulator
		if expectChain(t, op, want); op.Plan().Memory.Resident.Total() > 10*mebibyte {
			t.Errorf("got\n%v", op.Plan())
		}
		root.SetLimit(4 * mebibyte)
		if got, err := chain(t, op); !errors.Is(err, plan.ErrNoFit) || slices.Max(got) != 0 {
			t.Errorf("with no room for its accumulators: %v", err)
		}
		root.SetLimit(budget.Unlimited)
		if expectChain(t, op, want); op.Plan().DiskBytes > 0 {
			t.Errorf("the blocks did not come back:\n%v", op.Plan())
		}
	})
}

package bench

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/blas/gonum"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/bench/internal/cases"
	"github.com/ballast/ballast/blas"
)

type peer struct {
	name       string
	library    cases.Library
	setThreads func(int)
}

// oneThread is the setThreads of a peer whose thread count is not set from here.
func oneThread(int) {}

var (
	cores = runtime.GOMAXPROCS(0)
	peers = []peer{
		{"ballast", blas.Implementation{}, backend.SetThreads},
		{"gonum", gonum.Implementation{}, func(n int) { runtime.GOMAXPROCS(n) }},
	}
)

func TestMain(m *testing.M) {
	if err := backend.Init(backend.Options{Name: cmp.Or(os.Getenv("BALLAST_BACKEND"), "go")}); err != nil {
		log.Fatal(err)
	}
	fmt.Println("backend:", backend.Current().Name)
	m.Run()
}

// work is what one call does, in billions of the unit's flops or bytes.
type work struct {
	unit   string
	amount float64
}

func flops(n float64) work { return work{"GFLOP/s", n / 1e9} }
func bytes(n float64) work { return work{"GB/s", n / 1e9} }

// contender is one way to do a case's work.
type contender struct {
	peer
	call func()
}

// nativeSpin is how long to wait for a native library's idle threads to stop spinning. Otherwise they would take a core
// from the next contender.
const nativeSpin = 200 * time.Millisecond

var rounds = flag.Int("rounds", 1, "how many turns each contender takes at a case")

// compare times the contenders in turn, on one thread and then on all.
func compare(b *testing.B, w work, contenders ...contender) {
	var takers []peer
	for _, c := range contenders {
		takers = append(takers, c.peer)
	}
	takeTurns(b, w, takers, func(_ *testing.B, i int) func() { return contenders[i].call })
}

// takeTurns times the peers in rotation. With -count, one peer's runs would all come together, and a drift in the
// machine's speed would favour some peers.
func takeTurns(b *testing.B, w work, takers []peer, prepare func(b *testing.B, taker int) (call func())) {
	for _, threads := range slices.Compact([]int{1, cores}) {
		for turn := range *rounds * len(takers) {
			p := takers[turn%len(takers)]
			b.Run(fmt.Sprintf("threads=%d/impl=%s/round=%d", threads, p.name, 1+turn/len(takers)), func(b *testing.B) {
				p.setThreads(threads)
				defer p.setThreads(cores)
				call := prepare(b, turn%len(takers))
				call()
				for b.Loop() {
					call()
				}
				b.ReportMetric(w.amount*float64(b.N)/b.Elapsed().Seconds(), w.unit)
				if p.name == "netlib" && threads > 1 {
					time.Sleep(nativeSpin)
				}
			})
		}
	}
}

// trial is a source of random data that lasts as long as the benchmark.
func trial(b *testing.B, p cases.Peer) *cases.Trial {
	t := cases.NewTrial(p)
	b.Cleanup(t.Close)
	return t
}

// sizes runs a case in one type for each size.
func sizes[T blas.Number](b *testing.B, ns []int, run func(b *testing.B, n int)) {
	for _, n := range ns {
		b.Run(fmt.Sprintf("type=%T/n=%d", T(0), n), func(b *testing.B) { run(b, n) })
	}
}

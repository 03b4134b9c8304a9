package bench

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"

	gonumblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/scalar"
)

type library interface {
	gonumblas.Float32
	gonumblas.Float64
	gonumblas.Complex64
	gonumblas.Complex128
}

type peer struct {
	name       string
	library    library
	setThreads func(int)
}

// oneThread is the setThreads of a peer that has no others.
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

// nativeSpin outlasts the spinning of a native library's idle threads, which would take a core from the next contender.
const nativeSpin = 200 * time.Millisecond

var rounds = flag.Int("rounds", 1, "how many turns each contender takes at a case")

// compare times the contenders in turn, on one thread and then on all. Turns, unlike -count, give each the same share
// of a machine whose speed drifts.
func compare(b *testing.B, w work, contenders ...contender) {
	for _, threads := range slices.Compact([]int{1, cores}) {
		for turn := range *rounds * len(contenders) {
			c := contenders[turn%len(contenders)]
			b.Run(fmt.Sprintf("threads=%d/impl=%s/round=%d", threads, c.name, 1+turn/len(contenders)), func(b *testing.B) {
				c.setThreads(threads)
				defer c.setThreads(cores)
				c.call()
				for b.Loop() {
					c.call()
				}
				b.ReportMetric(w.amount*float64(b.N)/b.Elapsed().Seconds(), w.unit)
				if c.name == "netlib" && threads > 1 {
					time.Sleep(nativeSpin)
				}
			})
		}
	}
}

// eachPeer makes a contender of every library.
func eachPeer(call func(library) func()) (contenders []contender) {
	for _, p := range peers {
		contenders = append(contenders, contender{p, call(p.library)})
	}
	return contenders
}

func random[T blas.Number](n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = scalar.Make[T](2*rand.Float64()-1, 2*rand.Float64()-1)
	}
	return values
}

// routine returns the one of the alternatives that has the type F, which a benchmark spells in its element type.
func routine[F any](alternatives ...any) F {
	for _, alternative := range alternatives {
		if f, ok := alternative.(F); ok {
			return f
		}
	}
	panic("no routine for this type")
}

// sizes runs a case in one type for each size.
func sizes[T blas.Number](b *testing.B, ns []int, run func(b *testing.B, n int)) {
	for _, n := range ns {
		b.Run(fmt.Sprintf("type=%T/n=%d", T(0), n), func(b *testing.B) { run(b, n) })
	}
}

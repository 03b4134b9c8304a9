//go:build mpi && cgo

package bench

import (
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ballast/ballast/bench/internal/cases"
	"github.com/ballast/ballast/bench/internal/must"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/internal/tests/ranktest"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/mpi"
)

const socketVariable = "BALLAST_BENCH_SOCKET"

// spread describes a matrix X that BenchmarkRanks spreads over the ranks. With no rows, only the sum across ranks is
// timed.
type spread struct {
	name       string
	pattern    cases.Pattern
	rows, cols int
}

// BenchmarkRanks times Xᵀ(w ⊙ Xv) in one process with two threads, and in two ranks with one each.
// The two jobs take turns, and sleep on a socket in between.
func BenchmarkRanks(b *testing.B) {
	for _, x := range []spread{
		{"tall", cases.Uniform, cases.TallRows, cases.TallCols}, {"wide", cases.PowerLaw, 4_000_000, 2_000_000},
		{"sum-1000", cases.Uniform, 0, 1000}, {"sum-1M", cases.Uniform, 0, 1_000_000},
	} {
		b.Run(x.name, func(b *testing.B) {
			if ranktest.IsRank() {
				x.serve(b)
				os.Exit(0)
			}
			jobs := []job{startJob(b, 1, 2), startJob(b, 2, 1)}
			for turn := range *rounds * len(jobs) {
				j := jobs[turn%len(jobs)]
				b.Run(fmt.Sprintf("ranks=%d/round=%d", len(j), 1+turn/len(jobs)), func(b *testing.B) {
					b.ReportMetric(float64(j.passes(b.N))/(1<<20), "MiB/rank")
				})
			}
		})
	}
}

// job is a connection to each rank.
type job []net.Conn

func startJob(b *testing.B, ranks, threads int) (j job) {
	listener := must.Get(net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(b.TempDir(), "s")}))
	must.Do(listener.SetDeadline(time.Now().Add(time.Minute)))
	process := ranktest.Command(b, ranks, "-test.run=^$", "-test.bench=^"+strings.ReplaceAll(b.Name(), "/", "$/^")+"$")
	process.Env = append(process.Env, socketVariable+"="+listener.Addr().String(), fmt.Sprint("GOMAXPROCS=", threads))
	if threads == 1 {
		process.Env = append(process.Env, "OMPI_MCA_hwloc_base_binding_policy=core")
	}
	process.Stderr = os.Stderr
	must.Do(process.Start())
	for range ranks {
		j = append(j, must.Get(listener.Accept()))
	}
	b.Cleanup(func() {
		for _, rank := range j {
			must.Do(rank.Close())
		}
		must.Do(listener.Close())
		must.Do(process.Wait())
	})
	j.passes(1)
	return j
}

// passes has every rank run count passes over X, and returns the largest peak RSS among them.
func (j job) passes(count int) (most int64) {
	for _, rank := range j {
		must.Do(binary.Write(rank, binary.NativeEndian, int64(count)))
	}
	for _, rank := range j {
		var peak int64
		must.Do(binary.Read(rank, binary.NativeEndian, &peak))
		most = max(most, peak)
	}
	return most
}

func (x spread) serve(b *testing.B) {
	const period = 100_003 // of the rows, so that little but the operator takes memory
	world, parent := must.Get(mpi.Init()), must.Get(net.Dial("unix", os.Getenv(socketVariable)))
	t := trial(b, cases.Peer{})
	some := cases.RandomCSR[float64](t, "X", x.pattern, min(x.rows, period), x.cols)
	first, end := world.Share(x.rows)
	op := must.Get(mmchain.FromRows(b.Context(), func(yield func(sparse.Vector[float64], error) bool) {
		for i := first; i < end && yield(some.Row(i%period), nil); i++ {
		}
	}, mmchain.Columns(x.cols), mpi.Across(world)))
	dst, v, w := make([]float64, x.cols), cases.Random[float64](t, x.cols), cases.Random[float64](t, end-first)
	for count := int64(0); binary.Read(parent, binary.NativeEndian, &count) == nil; {
		for range count {
			must.Do(op.XtwXv(b.Context(), dst, v, w))
		}
		must.Do(binary.Write(parent, binary.NativeEndian, backendtest.PeakRSS(b)))
	}
	must.Do(op.Close())
	must.Do(world.Close())
}

package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/bench/internal/cases"
	"github.com/ballast/ballast/bench/internal/must"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/lapack"
	"github.com/ballast/ballast/mmchain"
)

// eachLongCall runs measure while long calls follow each other, on one thread and on all. It reports their mean time.
func eachLongCall(b *testing.B, measure func(b *testing.B)) {
	for _, load := range []struct {
		name    string
		prepare func(b *testing.B) func()
	}{
		{"none", func(*testing.B) func() { return func() { time.Sleep(time.Second) } }},
		{"plain-loops", func(*testing.B) func() { return spin }},
		{"gemm", func(b *testing.B) func() {
			const n = 4096
			a, c := blas.Matrix[float64]{Rows: n, Cols: n, Stride: n, Data: cases.Random[float64](trial(b, cases.Peer{}), n*n)}, blas.NewMatrix[float64](n, n)
			return func() { blas.Gemm(blas.NoTrans, blas.NoTrans, 1, a, a, 0, c) }
		}},
		{"dot", func(b *testing.B) func() {
			const n = 125_000_000
			x, y := cases.Random[float64](trial(b, cases.Peer{}), n), cases.Random[float64](trial(b, cases.Peer{}), n)
			return func() { blas.Dot(x, y) }
		}},
		{"solvers", func(b *testing.B) func() {
			const n = 2500
			a := blas.Matrix[float64]{Rows: n, Cols: n, Stride: n, Data: cases.Random[float64](trial(b, cases.Peer{}), n*n)}
			for i := range n { // since the random numbers repeat
				a.Row(i)[i] += n
			}
			tall, inverse := blas.Matrix[float64]{Rows: n * n / 50, Cols: 50, Stride: 50, Data: a.Data}, blas.NewMatrix[float64](n, n)
			var lu lapack.LU[float64]
			var qr lapack.QR[float64]
			return func() {
				must.Do(errors.Join(lu.Factorize(a), lu.Inverse(inverse), qr.Factorize(a), qr.Factorize(tall)))
			}
		}},
		{"spectra", func(*testing.B) func() {
			a := normalMatrix(1000, 1000)
			var symmetric lapack.EigenSym[float64]
			var svd lapack.SVD[float64]
			var general lapack.Eigen[float64]
			return func() { must.Do(errors.Join(symmetric.Factorize(a), svd.Factorize(a), general.Factorize(a))) }
		}},
		{"chain", func(b *testing.B) func() {
			x := cases.RandomCSR[float64](trial(b, cases.Peer{}), "X", cases.Uniform, cases.TallRows, cases.TallCols)
			return fused(b, must.Get(mmchain.FromCSR(b.Context(), x, mmchain.Packed()))).call
		}},
	} {
		b.Run("during="+load.name, func(b *testing.B) {
			call := load.prepare(b)
			call()
			for _, threads := range slices.Compact([]int{1, cores}) {
				b.Run(fmt.Sprint("threads=", threads), func(b *testing.B) {
					backend.SetThreads(threads)
					defer backend.SetThreads(0)
					runtime.GC()
					var worker sync.WaitGroup
					var done atomic.Bool
					calls, start := 0.0, time.Now()
					worker.Go(func() {
						for ; !done.Load(); calls++ {
							call()
						}
					})
					measure(b)
					done.Store(true)
					worker.Wait()
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(1e3*time.Since(start).Seconds()/max(calls, 1), "ms/call")
				})
			}
		})
	}
}

// spin is the reference: ordinary Go code that keeps as many cores busy.
func spin() {
	var loops sync.WaitGroup
	for range backend.Current().Threads {
		loops.Go(func() {
			for start := time.Now(); time.Since(start) < time.Second; {
			}
		})
	}
	loops.Wait()
}

// BenchmarkPauses collects garbage over and over, and reports the collector's stop-the-world pauses.
func BenchmarkPauses(b *testing.B) {
	pauses := func() *metrics.Float64Histogram {
		sample := []metrics.Sample{{Name: "/sched/pauses/total/gc:seconds"}}
		metrics.Read(sample)
		return sample[0].Value.Float64Histogram()
	}
	eachLongCall(b, func(b *testing.B) {
		before := pauses()
		for b.Loop() {
			runtime.GC()
			time.Sleep(time.Millisecond)
		}
		after := pauses()
		var times []time.Duration
		for i, count := range after.Counts {
			upper := time.Duration(1e9 * min(after.Buckets[i+1], 1e3))
			times = append(times, slices.Repeat([]time.Duration{upper}, int(count-before.Counts[i]))...)
		}
		reportPercentiles(b, times)
	})
}

func reportPercentiles(b *testing.B, times []time.Duration) {
	slices.Sort(times)
	for _, percent := range []int{50, 99} {
		b.ReportMetric(1e3*times[len(times)*percent/100].Seconds(), fmt.Sprintf("p%d-ms", percent))
	}
}

const serverVariable = "BALLAST_BENCH_SERVER"

// BenchmarkHandler reports a trivial HTTP handler's latency on loopback. A client inside the process shares Go's
// scheduler with the work, and one outside competes with it for a core.
func BenchmarkHandler(b *testing.B) {
	if url := os.Getenv(serverVariable); url != "" {
		must.Do(json.NewEncoder(os.Stderr).Encode(request(url, os.Stdin)))
		os.Exit(0)
	}
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	inside := func(until io.Reader) []time.Duration { return request(server.URL, until) }
	outside := func(until io.Reader) (times []time.Duration) {
		var report strings.Builder
		client := exec.Command(os.Args[0], "-test.run=^$", "-test.bench=^BenchmarkHandler$")
		client.Env, client.Stdin, client.Stderr = append(os.Environ(), serverVariable+"="+server.URL), until, &report
		must.Do(client.Run())
		must.Do(json.Unmarshal([]byte(report.String()), &times))
		return times
	}
	for i, client := range []func(io.Reader) []time.Duration{inside, outside} {
		b.Run([]string{"client=inside", "client=outside"}[i], func(b *testing.B) {
			eachLongCall(b, func(b *testing.B) {
				until, stop := io.Pipe()
				times := make(chan []time.Duration)
				go func() { times <- client(until) }()
				for b.Loop() {
					time.Sleep(100 * time.Millisecond)
				}
				must.Do(stop.Close())
				reportPercentiles(b, <-times)
			})
		})
	}
}

// request calls the server at random times until its input ends, and returns how long each call took.
func request(url string, until io.Reader) (times []time.Duration) {
	var done atomic.Bool
	go func() {
		must.Get(io.Copy(io.Discard, until))
		done.Store(true)
	}()
	for len(times) == 0 || !done.Load() {
		time.Sleep(rand.N(4 * time.Millisecond))
		start := time.Now()
		must.Do(must.Get(http.Get(url)).Body.Close())
		times = append(times, time.Since(start))
	}
	return times
}

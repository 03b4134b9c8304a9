package bench

import (
	"path/filepath"
	"testing"

	"github.com/ballast/ballast/bench/internal/cases"
	"github.com/ballast/ballast/bench/internal/must"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/plan"
)

// The benchmarks are of Xᵀ(w ⊙ Xv), in bytes of X a second.

func BenchmarkDenseChain(b *testing.B)  { chains(b, "dense-chain", true) }
func BenchmarkSparseChain(b *testing.B) { chains(b, "sparse-chain", true) }
func BenchmarkPacking(b *testing.B)     { chains(b, "packing", false) }

// chains times the cases of one routine. It does not set Python's thread count, which comes from the environment.
func chains(b *testing.B, routine string, inPython bool) {
	for _, c := range cases.All() {
		if c.Routine != routine {
			continue
		}
		b.Run(c.Variant, func(b *testing.B) {
			contenders := []contender{{peers[0], c.Prepare(trial(b, cases.Peer{}))}}
			if py := startPython(b); py != nil && inPython {
				contenders = append(contenders, contender{peer{name: "python", setThreads: oneThread}, c.Prepare(trial(b, cases.Peer{Python: py}))})
			}
			compare(b, bytes(c.Bytes), contenders...)
		})
	}
}

func fused(b *testing.B, op *mmchain.Operator[float64]) contender {
	t := trial(b, cases.Peer{})
	dst, v, w := make([]float64, cases.TallCols), cases.Random[float64](t, cases.TallCols), cases.Random[float64](t, cases.TallRows)
	b.Cleanup(func() { must.Do(op.Close()) })
	return contender{peers[0], func() { must.Do(op.XtwXv(b.Context(), dst, v, w)) }}
}

// saved returns an operator in memory, its file, and an operator that keeps none of that file in memory.
func saved(b *testing.B) (inMemory *mmchain.Operator[float64], path string, onDisk *mmchain.Operator[float64]) {
	x := cases.RandomCSR[float64](trial(b, cases.Peer{}), "X", cases.Uniform, cases.TallRows, cases.TallCols)
	inMemory, path = must.Get(mmchain.FromCSR(b.Context(), x, mmchain.Packed())), filepath.Join(b.TempDir(), "x")
	must.Do(inMemory.Save(b.Context(), path, nil))
	problem := inMemory.Plan().Problem
	problem.Source, problem.Census.ResidentBytes = "", 0
	least := must.Get(plan.Price(problem, plan.Candidate{Method: plan.Fused, Layout: plan.Packed, Strategy: plan.OnDisk})) // on all threads
	return inMemory, path, must.Get(mmchain.Open[float64](b.Context(), path, mmchain.MemoryLimit(least.PeakBytes)))
}

// Ballast reads every block from the page cache. The peer is the same operator in memory.
func BenchmarkChainFromWarmDisk(b *testing.B) {
	inMemory, _, onDisk := saved(b)
	resident := fused(b, inMemory)
	resident.name = "memory"
	compare(b, bytes(float64(onDisk.Plan().DiskBytes)), fused(b, onDisk), resident)
}

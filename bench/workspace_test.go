package bench

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/ballast/ballast/bench/internal/must"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/lapack"
)

// normalMatrix has independent elements, so it has full rank and no equal eigenvalues.
func normalMatrix(rows, cols int) blas.Matrix[float64] {
	a, rng := blas.NewMatrix[float64](rows, cols), rand.New(rand.NewPCG(1, 2))
	for i := range a.Data {
		a.Data[i] = rng.NormFloat64()
	}
	return a
}

// BenchmarkWorkspace reports what a decomposition allocates beside its results when there is no scratch memory to reuse, in
// copies of A.
func BenchmarkWorkspace(b *testing.B) {
	square, tall := normalMatrix(2000, 2000), normalMatrix(100_000, 70)
	for _, c := range []struct {
		name      string
		a         blas.Matrix[float64]
		factorize func(blas.Matrix[float64]) error
	}{
		{"EigenSym/values", square, (&lapack.EigenSym[float64]{ValuesOnly: true}).Factorize},
		{"EigenSym/vectors", square, new(lapack.EigenSym[float64]).Factorize},
		{"SVD/values", square, (&lapack.SVD[float64]{ValuesOnly: true}).Factorize},
		{"SVD/vectors", square, new(lapack.SVD[float64]).Factorize},
		{"SVD/tall", tall, new(lapack.SVD[float64]).Factorize},
		{"Eigen/values", square, (&lapack.Eigen[float64]{ValuesOnly: true}).Factorize},
		{"Eigen/vectors", square, new(lapack.Eigen[float64]).Factorize},
	} {
		b.Run(c.name, func(b *testing.B) {
			must.Do(c.factorize(c.a))
			var before, after runtime.MemStats
			for b.Loop() {
				runtime.GC() // it takes two cycles to drop scratch memory
				runtime.GC()
				runtime.ReadMemStats(&before)
				must.Do(c.factorize(c.a))
				runtime.ReadMemStats(&after)
			}
			b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(8*len(c.a.Data)), "copies")
		})
	}
}

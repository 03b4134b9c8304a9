package bench

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/plan"
)

// The benchmarks are of Xᵀ(w ⊙ Xv), in bytes of X a second.

func fused(b *testing.B, op *mmchain.Operator[float64], dst, v, w []float64) contender {
	b.Cleanup(func() {
		if err := op.Close(); err != nil {
			b.Error(err)
		}
	})
	return contender{peers[0], func() {
		if err := op.XtwXv(b.Context(), dst, v, w); err != nil {
			panic(err)
		}
	}}
}

// The peers make two gemv calls.
func BenchmarkDenseChain(b *testing.B) {
	const rows, cols = 100_000, 1000
	x := blas.Matrix[float64]{Rows: rows, Cols: cols, Data: random[float64](rows * cols), Stride: cols}
	v, w, z, dst := random[float64](cols), random[float64](rows), make([]float64, rows), make([]float64, cols)
	op, err := mmchain.FromDense(b.Context(), x)
	if err != nil {
		b.Fatal(err)
	}
	contenders := eachPeer(func(l library) func() {
		return func() {
			l.Dgemv(blas.NoTrans, rows, cols, 1, x.Data, cols, v, 1, 0, z, 1)
			for i := range z {
				z[i] *= w[i]
			}
			l.Dgemv(blas.Trans, rows, cols, 1, x.Data, cols, z, 1, 0, dst, 1)
		}
	})
	contenders[0] = fused(b, op, dst, v, w)
	compare(b, bytes(8*rows*cols), contenders...)
}

// tallCSR has about ten entries a row.
func tallCSR(rows, cols int) *sparse.CSR[float64] {
	rowPtr, index := make([]int64, 1, rows+1), make([]int32, 0, rows*11)
	for i := range rows {
		start := len(index)
		index = patterns[0].row(index, i, cols)
		slices.Sort(index[start:])
		index = index[:start+len(slices.Compact(index[start:]))]
		rowPtr = append(rowPtr, int64(len(index)))
	}
	return must(sparse.NewCSR(rows, cols, rowPtr, index, random[float64](len(index))))
}

const tallRows, tallCols = 10_000_000, 1000

// The peer is the plain loop, which has one thread in both comparisons.
func BenchmarkSparseChain(b *testing.B) {
	x := tallCSR(tallRows, tallCols)
	rowPtr, index, values := x.Raw()
	v, w, z, dst := random[float64](tallCols), random[float64](tallRows), make([]float64, tallRows), make([]float64, tallCols)
	plain := contender{peer{name: "plain", setThreads: oneThread}, func() { twoPasses(rowPtr, index, values, dst, v, w, z) }}
	for _, layout := range []string{"csr", "packed"} {
		b.Run("layout="+layout, func(b *testing.B) {
			options := map[string][]mmchain.Option{"packed": {mmchain.Packed()}}[layout]
			compare(b, bytes(float64(12*len(index)+8*tallRows)), fused(b, must(mmchain.FromCSR(b.Context(), x, options...)), dst, v, w), plain)
		})
	}
}

// saved returns an operator in memory, its file, and an operator that keeps none of that file in memory.
func saved(b *testing.B) (inMemory *mmchain.Operator[float64], path string, onDisk *mmchain.Operator[float64]) {
	inMemory, path = must(mmchain.FromCSR(b.Context(), tallCSR(tallRows, tallCols), mmchain.Packed())), filepath.Join(b.TempDir(), "x")
	if err := inMemory.Save(b.Context(), path, nil); err != nil {
		b.Fatal(err)
	}
	_, err := mmchain.Open[float64](b.Context(), path, mmchain.MemoryLimit(0))
	noFit, ok := errors.AsType[*plan.NoFitError](err)
	if !ok {
		b.Fatal(err)
	}
	return inMemory, path, must(mmchain.Open[float64](b.Context(), path, mmchain.MemoryLimit(noFit.LeastMemory)))
}

// Ballast reads every block from the page cache. The peer is the same operator in memory.
func BenchmarkChainFromWarmDisk(b *testing.B) {
	v, w, dst := random[float64](tallCols), random[float64](tallRows), make([]float64, tallCols)
	inMemory, _, onDisk := saved(b)
	resident := fused(b, inMemory, dst, v, w)
	resident.name = "memory"
	compare(b, bytes(float64(onDisk.Plan().DiskBytes)), fused(b, onDisk, dst, v, w), resident)
}

// Ballast packs X. The peer is one pass over the result.
func BenchmarkPacking(b *testing.B) {
	x := tallCSR(tallRows, tallCols)
	pass := fused(b, must(mmchain.FromCSR(b.Context(), x, mmchain.Packed())), make([]float64, tallCols), random[float64](tallCols), random[float64](tallRows))
	pass.name = "pass"
	compare(b, bytes(float64(12*x.NNZ()+8*tallRows)), contender{peers[0], func() {
		if err := must(mmchain.FromCSR(b.Context(), x, mmchain.Packed())).Close(); err != nil {
			panic(err)
		}
	}}, pass)
}

func twoPasses(rowPtr []int64, index []int32, values, dst, v, w, z []float64) {
	for i := range z {
		sum, row := 0.0, values[rowPtr[i]:rowPtr[i+1]]
		for e, j := range index[rowPtr[i]:rowPtr[i+1]] {
			sum += row[e] * v[j]
		}
		z[i] = w[i] * sum
	}
	clear(dst)
	for i, factor := range z {
		row := values[rowPtr[i]:rowPtr[i+1]]
		for e, j := range index[rowPtr[i]:rowPtr[i+1]] {
			dst[j] += row[e] * factor
		}
	}
}

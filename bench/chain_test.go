package bench

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
)

// Both benchmarks are of Xᵀ(w ⊙ Xv), in bytes of X a second.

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

// The peer is the plain loop, which has one thread in both comparisons.
func BenchmarkSparseChain(b *testing.B) {
	const rows, cols, meanLength = 10_000_000, 1000, 10
	rowPtr, index := make([]int64, 1, rows+1), make([]int32, 0, rows*(meanLength+1))
	for range rows {
		start := len(index)
		for range 1 + rand.IntN(2*meanLength-1) {
			index = append(index, rand.Int32N(cols))
		}
		slices.Sort(index[start:])
		index = index[:start+len(slices.Compact(index[start:]))]
		rowPtr = append(rowPtr, int64(len(index)))
	}
	values := random[float64](len(index))
	v, w, z, dst := random[float64](cols), random[float64](rows), make([]float64, rows), make([]float64, cols)
	x, err := sparse.NewCSR(rows, cols, rowPtr, index, values)
	if err != nil {
		b.Fatal(err)
	}
	op, err := mmchain.FromCSR(b.Context(), x)
	if err != nil {
		b.Fatal(err)
	}
	plain := contender{peer{name: "plain", setThreads: oneThread}, func() { twoPasses(rowPtr, index, values, dst, v, w, z) }}
	compare(b, bytes(float64(12*len(index)+8*rows)), fused(b, op, dst, v, w), plain)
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

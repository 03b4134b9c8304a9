package bench

import (
	"fmt"
	"slices"
	"testing"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/bench/internal/cases"
	"github.com/ballast/ballast/bench/internal/must"
	"github.com/ballast/ballast/bench/internal/python"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
)

func randomMatrix[T blas.Float](t *cases.Trial, rows, cols int) blas.Matrix[T] {
	return blas.Matrix[T]{Rows: rows, Cols: cols, Stride: cols, Data: cases.Random[T](t, rows*cols)}
}

// onEachThreadCount runs a benchmark that does its own timing, on one thread and then on all.
func onEachThreadCount(b *testing.B, name string, run func(b *testing.B)) {
	for _, threads := range slices.Compact([]int{1, cores}) {
		b.Run(fmt.Sprintf("%s/threads=%d", name, threads), func(b *testing.B) {
			backend.SetThreads(threads)
			defer backend.SetThreads(cores)
			run(b)
			b.ReportMetric(0, "ns/op")
		})
	}
}

func untouched(int, blas.Matrix[float64], []float64) error { return nil }

// Apply has an f, which must see whole rows. The peer is two products with a stored X·V. The ratios are its time over Apply's.
func BenchmarkWideApply(b *testing.B) {
	for _, shape := range []struct{ rows, cols, perRow int }{
		{1_000_000, 1000, 10}, {300_000, 8000, 20}, {200_000, 50_000, 40}, {1_000_000, 200_000, 10}, {500_000, 1_000_000, 10},
	} {
		b.Run(fmt.Sprintf("%dx%d,%d", shape.rows, shape.cols, shape.perRow), func(b *testing.B) {
			t := trial(b, cases.Peer{})
			x := cases.RandomCSR[float64](t, "X", cases.Scattered(shape.perRow), shape.rows, shape.cols)
			borrowed, packed := must.Get(mmchain.FromCSR(b.Context(), x)), must.Get(mmchain.FromCSR(b.Context(), x, mmchain.Packed()))
			defer func() { must.Do(borrowed.Close()); must.Do(packed.Close()) }()
			for _, width := range []int{1, 4, 16, 32, 60, 128} {
				var v, dst, z blas.Matrix[float64]
				onEachThreadCount(b, fmt.Sprint("width=", width), func(b *testing.B) {
					if v.Data == nil {
						v, dst, z = randomMatrix[float64](t, shape.cols, width), blas.NewMatrix[float64](shape.cols, width), blas.NewMatrix[float64](shape.rows, width)
					}
					times := fastest(2+*rounds, func() {
						sparse.Gemm(blas.NoTrans, blas.NoTrans, 1, x, v, 0, z)
						sparse.Gemm(blas.Trans, blas.NoTrans, 1, x, z, 0, dst)
					}, func() { must.Do(borrowed.Apply(b.Context(), dst, v, nil, untouched)) },
						func() { must.Do(packed.Apply(b.Context(), dst, v, nil, untouched)) })
					for i, name := range []string{"csr", "packed"} {
						b.ReportMetric(1e3*times[1+i]/float64(width), name+"-ms/column")
						b.ReportMetric(times[0]/times[1+i], "Gemms/"+name)
					}
				})
			}
		})
	}
}

// The ratios are the weighted Gram matrix's time over an unweighted syrk's, so lower is better.
func BenchmarkDenseGram(b *testing.B) {
	denseGram[float64](b)
	denseGram[float32](b)
}

func denseGram[T blas.Float](b *testing.B) {
	for _, shape := range [][2]int{{1_000_000, 10}, {400_000, 50}, {100_000, 200}, {20_000, 1000}, {4000, 3000}} {
		b.Run(fmt.Sprintf("%T/%dx%d", T(0), shape[0], shape[1]), func(b *testing.B) {
			t := trial(b, cases.Peer{})
			x, w, dst := randomMatrix[T](t, shape[0], shape[1]), cases.Random[T](t, shape[0]), blas.NewMatrix[T](shape[1], shape[1])
			borrowed, packed := must.Get(mmchain.FromDense(b.Context(), x)), must.Get(mmchain.FromDense(b.Context(), x, mmchain.Packed()))
			defer func() { must.Do(borrowed.Close()); must.Do(packed.Close()) }()
			onEachThreadCount(b, "weighted", func(b *testing.B) {
				times := fastest(2+*rounds, func() { blas.Syrk(blas.Upper, blas.Trans, 1, x, 0, dst) },
					func() { must.Do(borrowed.Gram(b.Context(), dst, w)) }, func() { must.Do(packed.Gram(b.Context(), dst, w)) })
				b.ReportMetric(1e3*times[1], "ms")
				b.ReportMetric(times[1]/times[0], "dense/syrk")
				b.ReportMetric(times[2]/times[0], "packed/syrk")
			})
		})
	}
}

func BenchmarkSparseGram(b *testing.B) {
	const cols, entries = 1000, 5_000_000
	py := startPython(b)
	for _, perRow := range []int{3, 10, 40, 250} {
		b.Run(fmt.Sprint("per-row=", perRow), func(b *testing.B) {
			t, rows := trial(b, cases.Peer{Python: py}), entries/perRow
			x, w := cases.RandomCSR[float64](t, "X", cases.Scattered(perRow), rows, cols), cases.Random[float64](t, rows)
			python.Send(py, "w", w)
			dst := blas.NewMatrix[float64](cols, cols)
			borrowed, packed := must.Get(mmchain.FromCSR(b.Context(), x)), must.Get(mmchain.FromCSR(b.Context(), x, mmchain.Packed()))
			defer func() { must.Do(borrowed.Close()); must.Do(packed.Close()) }()
			onEachThreadCount(b, "weighted", func(b *testing.B) {
				times := fastest(2+*rounds, func() { must.Do(borrowed.Gram(b.Context(), dst, w)) }, func() { must.Do(packed.Gram(b.Context(), dst, w)) })
				b.ReportMetric(1e3*times[0], "csr-ms")
				b.ReportMetric(1e3*times[1], "packed-ms")
				if py != nil {
					scipy := fastest(2, func() { py.Run("G = X.T @ (scipy.sparse.diags_array(w) @ X)") })[0]
					b.ReportMetric(scipy/times[0], "SciPy/csr")
					b.ReportMetric(scipy/times[1], "SciPy/packed")
				}
			})
		})
	}
}

// Each ratio is of a shape that once fell off a cliff, over its neighbour. Near 1 is good.
func BenchmarkCliffs(b *testing.B) {
	t := trial(b, cases.Peer{})
	chain := func(op *mmchain.Operator[float64], width int) func() {
		b.Cleanup(func() { must.Do(op.Close()) })
		_, cols := op.Dims()
		dst, v := blas.NewMatrix[float64](cols, width), randomMatrix[float64](t, cols, width)
		return func() { must.Do(op.Apply(b.Context(), dst, v, nil, nil)) }
	}
	ratio := func(name string, edge, neighbour func()) {
		onEachThreadCount(b, name, func(b *testing.B) {
			times := fastest(5+*rounds, edge, neighbour)
			b.ReportMetric(1e3*times[0], "ms")
			b.ReportMetric(times[0]/times[1], "ratio")
		})
	}
	dense := func(cols, width int, options ...mmchain.Option) func() {
		return chain(must.Get(mmchain.FromDense(b.Context(), randomMatrix[float64](t, 122, cols), options...)), width)
	}
	ratio("packed-32769-columns-over-32768", dense(32_769, 1, mmchain.Packed()), dense(32_768, 1, mmchain.Packed()))
	ratio("packed-32769-columns-over-dense-at-width-64", dense(32_769, 64, mmchain.Packed()), dense(32_769, 64))

	const side = 1_000_000
	row, a := cases.RandomCSR[float64](t, "r", cases.Uniform, 1, side), cases.RandomCSR[float64](t, "A", cases.Uniform, side, side)
	ratio("Product-of-a-sparse-row-over-Mul", func() {
		must.Get(mmchain.Product(b.Context(), []mmchain.Operand[float64]{mmchain.Sparse(row), mmchain.Sparse(a)}))
	}, func() { must.Get(sparse.Mul(row, a)) })

	x := cases.RandomCSR[float64](t, "X", cases.Uniform, 3*side, cases.TallCols)
	ratio("borrowed-CSR-over-packed", chain(must.Get(mmchain.FromCSR(b.Context(), x)), 1), chain(must.Get(mmchain.FromCSR(b.Context(), x, mmchain.Packed())), 1))
}

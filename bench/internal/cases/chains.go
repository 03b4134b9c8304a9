package cases

import (
	"context"
	"fmt"

	"github.com/ballast/ballast/bench/internal/must"
	"github.com/ballast/ballast/bench/internal/python"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/mmchain"
)

// The chains are Xᵀ(w ⊙ X·V).

// TallRows×TallCols is the sparse matrix of the headline figures.
const TallRows, TallCols = 10_000_000, 1000

func denseChains() (all []Case) {
	const elements = 100_000_000
	for _, cols := range []int{20, 100, 731, 1000, 5000} {
		rows := elements / cols
		all = append(all, Case{
			Group: "chain", Routine: "dense-chain", Variant: fmt.Sprint(cols), Longest: rows, Flops: 4 * elements, Bytes: 8 * elements,
			Prepare: func(t *Trial) func() {
				x := blas.Matrix[float64]{Rows: rows, Cols: cols, Data: Random[float64](t, rows*cols), Stride: cols}
				python.Send(t.Python, "X", x.Data)
				t.Python.Run("X = X.reshape(-1, %d)", cols)
				return chain(t, rows, cols, 1, func() (*mmchain.Operator[float64], error) { return mmchain.FromDense(context.Background(), x) })
			},
		})
	}
	return all
}

func sparseChains() (all []Case) {
	add := func(routine, variant string, p Pattern, rows, cols, width int, options ...mmchain.Option) {
		all = append(all, Case{
			Group: "chain", Routine: routine, Variant: variant, Longest: rows, Flops: 4e1 * float64(rows*width), Bytes: 12e1 * float64(rows),
			Prepare: func(t *Trial) func() {
				x := RandomCSR[float64](t, "X", p, rows, cols)
				build := func() (*mmchain.Operator[float64], error) {
					return mmchain.FromCSR(context.Background(), x, options...)
				}
				if routine == "packing" {
					return func() { must.Do(must.Get(build()).Close()) }
				}
				return chain(t, rows, cols, width, build)
			},
		})
	}
	add("sparse-chain", "packed", Uniform, TallRows, TallCols, 1, mmchain.Packed())
	add("sparse-chain", "csr", Uniform, TallRows, TallCols, 1)
	add("sparse-chain", "power-law", PowerLaw, 2_000_000, 2_000_000, 1, mmchain.Packed())
	add("sparse-chain", "300000-wide", Uniform, 2_000_000, 300_000, 1, mmchain.Packed())
	add("sparse-chain", "1000000-wide", Uniform, 2_000_000, 1_000_000, 1, mmchain.Packed())
	add("sparse-chain", "10-columns", Uniform, 2_000_000, TallCols, 10, mmchain.Packed())
	add("packing", "uniform", Uniform, TallRows, TallCols, 1, mmchain.Packed())
	all[len(all)-1].Group = "packing"
	return all
}

// chain returns a call that computes the chain: on the matrix X in the trial's Python if it has one, and otherwise on
// the operator that build returns.
func chain(t *Trial, rows, cols, width int, build func() (*mmchain.Operator[float64], error)) func() {
	v, w, dst := Random[float64](t, cols*width), Random[float64](t, rows), make([]float64, cols*width)
	if t.Python != nil {
		python.Send(t.Python, "v", v)
		python.Send(t.Python, "w", w)
		if width > 1 {
			t.Python.Run("v, w = v.reshape(-1, %d), w[:, None]", width)
		}
		t.check(func() float64 { return t.Python.Number("abs(dst).sum()") })
		t.cleanUps = append(t.cleanUps, func() { t.Python.Run("del X") })
		return func() { t.Python.Run("z = X @ v; z *= w; dst = X.T @ z") }
	}
	op := must.Get(build())
	t.check(func() float64 { return blas.Asum(dst) })
	t.cleanUps = append(t.cleanUps, func() { must.Do(op.Close()) })
	if width == 1 {
		return func() { must.Do(op.XtwXv(context.Background(), dst, v, w)) }
	}
	matrix := func(data []float64) blas.Matrix[float64] {
		return blas.Matrix[float64]{Rows: cols, Cols: width, Data: data, Stride: width}
	}
	return func() {
		must.Do(op.Apply(context.Background(), matrix(dst), matrix(v), nil, func(first int, z blas.Matrix[float64], _ []float64) error {
			for i, weight := range w[first:][:z.Rows] {
				blas.Scal(weight, z.Row(i))
			}
			return nil
		}))
	}
}

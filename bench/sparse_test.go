package bench

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
)

// pattern draws the columns of row i of an n×n matrix: about ten, in any order, and perhaps with repeats.
type pattern struct {
	name string
	row  func(columns []int32, i, n int) []int32
}

var patterns = []pattern{
	{"uniform", func(columns []int32, _, n int) []int32 {
		for range 1 + rand.IntN(19) {
			columns = append(columns, int32(rand.IntN(n)))
		}
		return columns
	}},
	{"banded", func(columns []int32, i, n int) []int32 {
		for j := max(0, i-5); j < min(n, i+6); j++ {
			columns = append(columns, int32(j))
		}
		return columns
	}},
	{"stencil", func(columns []int32, i, n int) []int32 { // seven points, on a grid 100 wide and 100 deep
		for _, offset := range [...]int{-10_000, -100, -1, 0, 1, 100, 10_000} {
			if j := i + offset; 0 <= j && j < n {
				columns = append(columns, int32(j))
			}
		}
		return columns
	}},
	// Row lengths have a Pareto tail, and a column's share of the entries falls as 1/rank. A prime scatters the ranks.
	{"power-law", func(columns []int32, _, n int) []int32 {
		for range int(min(4*math.Pow(1-rand.Float64(), -1/1.5), float64(n/20))) {
			rank := int64(math.Pow(float64(n), rand.Float64()))
			columns = append(columns, int32(rank*7919%int64(n)))
		}
		return columns
	}},
}

// randomCSR also gives the matrix to Python under a name.
func randomCSR[T blas.Float](py *python, name string, p pattern, n int) *sparse.CSR[T] {
	rowPtr, index := []int64{0}, []int32{}
	for i := range n {
		start := len(index)
		index = p.row(index, i, n)
		slices.Sort(index[start:])
		index = index[:start+len(slices.Compact(index[start:]))]
		rowPtr = append(rowPtr, int64(len(index)))
	}
	values := random[T](len(index))
	send(py, "pointers", rowPtr)
	send(py, "indices", index)
	send(py, "values", values)
	py.run("%s = scipy.sparse.csr_array((values, indices, pointers.astype(np.int32)), shape=(%d, %[2]d))", name, n)
	return must(sparse.NewCSR(n, n, rowPtr, index, values))
}

// SciPy has one thread in both comparisons.
func BenchmarkSparse(b *testing.B) {
	py := startPython(b)
	for _, p := range patterns {
		b.Run("pattern="+p.name, func(b *testing.B) {
			sparseProducts[float64](b, py, p)
			sparseProducts[float32](b, py, p)
		})
	}
}

func sparseProducts[T blas.Float](b *testing.B, py *python, p pattern) {
	const width = 16
	run := func(b *testing.B, name string, terms int, code string, call func()) {
		b.Run("product="+name, func(b *testing.B) {
			compare(b, flops(2*float64(terms)), py.beside(call, statement{"scipy", code, oneThread})...)
		})
	}
	sizes[T](b, []int{1_000_000}, func(b *testing.B, n int) {
		a, x, y := randomCSR[T](py, "A", p, n), random[T](n*width), make([]T, n*width)
		send(py, "x", x)
		py.run("v, tall, wide = x[:%d], x.reshape(-1, %d), x.reshape(%[2]d, -1)", n, width)
		tall := func(data []T) blas.Matrix[T] { return blas.Matrix[T]{Rows: n, Cols: width, Data: data, Stride: width} }
		wide := func(data []T) blas.Matrix[T] { return blas.Matrix[T]{Rows: width, Cols: n, Data: data, Stride: n} }
		run(b, "Av", a.NNZ(), "A @ v", func() { sparse.Gemv(plain, 1, a, x[:n], 0, y[:n]) })
		run(b, "Atv", a.NNZ(), "A.T @ v", func() { sparse.Gemv(trans, 1, a, x[:n], 0, y[:n]) })
		run(b, "AD", a.NNZ()*width, "A @ tall", func() { sparse.Gemm(plain, plain, 1, a, tall(x), 0, tall(y)) })
		run(b, "AtD", a.NNZ()*width, "A.T @ tall", func() { sparse.Gemm(trans, plain, 1, a, tall(x), 0, tall(y)) })
		run(b, "DA", a.NNZ()*width, "wide @ A", func() { sparse.DenseGemm(plain, plain, 1, wide(x), a, 0, wide(y)) })
	})
	sizes[T](b, []int{200_000}, func(b *testing.B, n int) {
		left, right, terms := randomCSR[T](py, "A", p, n), randomCSR[T](py, "B", p, n), 0
		_, index, _ := left.Raw()
		for _, k := range index {
			terms += len(right.Row(int(k)).Indices)
		}
		run(b, "AB", terms, "A @ B", func() { must(sparse.Mul(left, right)) })
		run(b, "sum", (left.NNZ()+right.NNZ())/2, "A + B", func() { must(sparse.Add(1, left, 1, right)) })
	})
}

package cases

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ballast/ballast/bench/internal/must"
	"github.com/ballast/ballast/bench/internal/python"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
)

// Pattern draws the columns of row i, among n: about ten, in any order, and perhaps with repeats.
type Pattern struct {
	Name string
	row  func(r *rand.Rand, columns []int32, i, n int) []int32
}

// The patterns of sparse matrices.
var (
	Uniform = Pattern{"uniform", Scattered(10).row}
	Banded  = Pattern{"banded", func(_ *rand.Rand, columns []int32, i, n int) []int32 {
		for j := max(0, i-5); j < min(n, i+6); j++ {
			columns = append(columns, int32(j))
		}
		return columns
	}}
	// Selection has one entry a row.
	Selection = Pattern{"selection", func(r *rand.Rand, columns []int32, _, n int) []int32 { return append(columns, int32(r.IntN(n))) }}
	// Stencil has seven points, on a grid 100 wide and 100 deep.
	Stencil = Pattern{"stencil", func(_ *rand.Rand, columns []int32, i, n int) []int32 {
		for _, offset := range [...]int{-10_000, -100, -1, 0, 1, 100, 10_000} {
			if j := i + offset; 0 <= j && j < n {
				columns = append(columns, int32(j))
			}
		}
		return columns
	}}
	// In PowerLaw, row lengths have a Pareto tail, and a column's share of the entries falls as 1/rank.
	// A prime scatters the ranks.
	PowerLaw = Pattern{"power-law", func(r *rand.Rand, columns []int32, _, n int) []int32 {
		for range int(min(4*math.Pow(1-r.Float64(), -1/1.5), float64(n/20))) {
			rank := int64(math.Pow(float64(n), r.Float64()))
			columns = append(columns, int32(rank*7919%int64(n)))
		}
		return columns
	}}
)

// Scattered returns the pattern with about so many entries a row, in random columns.
func Scattered(perRow int) Pattern {
	return Pattern{"scattered", func(r *rand.Rand, columns []int32, _, n int) []int32 {
		for range 1 + r.IntN(2*perRow-1) {
			columns = append(columns, int32(r.IntN(n)))
		}
		return columns
	}}
}

// RandomCSR returns a random matrix with the pattern p. If the trial has a Python, that gets a copy under the given
// name.
func RandomCSR[T blas.Float](t *Trial, name string, p Pattern, rows, cols int) *sparse.CSR[T] {
	rowPtr, index := make([]int64, 1, rows+1), make([]int32, 0, 12*rows)
	for i := range rows {
		start := len(index)
		index = p.row(t.source, index, i, cols)
		slices.Sort(index[start:])
		index = index[:start+len(slices.Compact(index[start:]))]
		rowPtr = append(rowPtr, int64(len(index)))
	}
	values := Random[T](t, len(index))
	python.Send(t.Python, "pointers", rowPtr)
	python.Send(t.Python, "indices", index)
	python.Send(t.Python, "values", values)
	t.Python.Run("%s = scipy.sparse.csr_array((values, indices, pointers.astype(np.int32)), shape=(%d, %d))", name, rows, cols)
	return must.Get(sparse.NewCSR(rows, cols, rowPtr, index, values))
}

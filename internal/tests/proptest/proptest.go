// Package proptest has what the property tests of the file formats share. It is apart from filetest, so that the tests which measure a
// program's memory do not link its library.
package proptest

import (
	"flag"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/tests/filetest"
	"github.com/ballast/ballast/internal/textfile"
)

// Property checks a property on the same cases in every run, unless -rapid.seed chooses others.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		filetest.Check(t, flag.Set("rapid.seed", "1"))
	}
	rapid.Check(t, property)
}

// Finite generates finite numbers from all bit patterns, with the edge cases often among them.
func Finite[T blas.Float]() *rapid.Generator[T] {
	smallest, largest := math.SmallestNonzeroFloat64, math.MaxFloat64
	fromBits := math.Float64frombits
	if textfile.Bits[T]() == 32 {
		smallest, largest = math.SmallestNonzeroFloat32, math.MaxFloat32
		fromBits = func(bits uint64) float64 { return float64(math.Float32frombits(uint32(bits >> 32))) }
	}
	const spread = 0x9e3779b97f4a7c15 // rapid favours small integers
	return rapid.OneOf(
		rapid.SampledFrom([]T{0, T(math.Copysign(0, -1)), T(smallest), T(-3 * smallest), T(largest), T(-largest), 1, 0.1}),
		rapid.Map(rapid.Uint64(), func(n uint64) T { return T(fromBits(n * spread)) }).
			Filter(func(v T) bool { return math.Abs(float64(v)) <= largest }),
	)
}

// DrawCSR draws a matrix of a few rows and up to maxCols columns.
func DrawCSR[T blas.Float](t *rapid.T, maxCols int, values *rapid.Generator[T]) *sparse.CSR[T] {
	rows, cols := rapid.IntRange(0, 8).Draw(t, "rows"), rapid.IntRange(0, maxCols).Draw(t, "cols")
	builder := sparse.NewBuilder[T](rows, cols)
	if cols > 0 {
		for i := range rows {
			for _, j := range rapid.SliceOfNDistinct(rapid.IntRange(0, cols-1), 0, min(cols, 8), rapid.ID).Draw(t, "columns") {
				builder.Add(i, j, values.Draw(t, "value"))
			}
		}
	}
	m, err := builder.Build()
	filetest.Check(t, err)
	return m
}

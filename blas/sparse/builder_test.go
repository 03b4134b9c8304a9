package sparse_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/tests/filetest"
)

func ExampleBuilder() {
	b := sparse.NewBuilder[float64](2, 3)
	b.Add(1, 2, 5)
	b.Add(0, 1, 1)
	b.Add(1, 0, 4)
	b.Add(0, 1, 0.5)
	m, err := b.Build()
	if err != nil {
		panic(err)
	}
	fmt.Println(m.Raw())
	// Output: [0 1 3] [1 0 2] [1.5 4 5]
}

// The values differ so much in size that any other order of summation would show.
func TestBuilderSumsInOrder(t *testing.T) {
	for _, shape := range []struct{ rows, cols, entries int }{
		{0, 0, 0}, {5, 0, 0}, {1, 1, 100}, {3, 200, 190}, {128, 9, 999}, {129, 9, 999},
		{2, math.MaxInt32, 3000}, {300, 300, 40_000}, {70_000, 3, 20_000},
	} {
		source := rand.New(rand.NewPCG(1, 2))
		b := sparse.NewBuilder[float32](shape.rows, shape.cols)
		sums := make([]map[int32]float32, shape.rows)
		for range shape.entries {
			i, j, v := source.IntN(shape.rows), source.IntN(shape.cols), float32(math.Ldexp(source.NormFloat64(), source.IntN(30)))
			if sums[i] == nil {
				sums[i] = map[int32]float32{}
			}
			b.Add(i, j, v)
			sums[i][int32(j)] += v
		}
		wantPtr, wantCols, wantValues := []int64{0}, []int32{}, []float32{}
		for _, row := range sums {
			for _, j := range slices.Sorted(maps.Keys(row)) {
				wantCols, wantValues = append(wantCols, j), append(wantValues, row[j])
			}
			wantPtr = append(wantPtr, int64(len(wantCols)))
		}
		filetest.EachThreadCount(func(threads int) {
			m, err := b.Build()
			filetest.Check(t, err)
			rows, cols := m.Dims()
			rowPtr, colIdx, values := m.Raw()
			if rows != shape.rows || cols != shape.cols ||
				!slices.Equal(rowPtr, wantPtr) || !slices.Equal(colIdx, wantCols) || !slices.Equal(values, wantValues) {
				t.Errorf("%v on %d threads: the matrix differs from the sums in order", shape, threads)
			}
		})
	}
}

func TestBuilderStaysUsable(t *testing.T) {
	b := sparse.NewBuilder[float64](1, 2)
	b.Add(0, 1, math.Copysign(0, -1))
	first, err := b.Build()
	filetest.Check(t, err)
	b.Add(0, 1, 2)
	b.Add(0, 0, 3)
	second, err := b.Build()
	filetest.Check(t, err)
	if got, want := filetest.Describe(first)+", "+filetest.Describe(second), "1×2 [0 1] [1] [-0], 1×2 [0 2] [0 1] [3 2]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBuilderNamesTheFirstFault(t *testing.T) {
	for _, test := range []struct {
		rows, cols, i, j, row int
		reason                string
	}{
		{2, 3, 1, 3, 1, "entry (1, 3) is outside a 2×3 matrix"},
		{2, 3, 0, -1, 0, "entry (0, -1)"},
		{2, 3, 2, 0, -1, "entry (2, 0)"},
		{2, 3, math.MinInt, 0, -1, fmt.Sprint(math.MinInt)},
		{-2, 3, 0, 0, -1, "-2×3"},
		{math.MaxInt, 3, 0, 0, -1, "dimensions are from 0 to"},
	} {
		b := sparse.NewBuilder[float64](test.rows, test.cols)
		b.Add(test.i, test.j, 1)
		b.Add(9, 9, 1)
		m, err := b.Build()
		fault, ok := errors.AsType[*sparse.StructureError](err)
		if m != nil || !ok || fault.Row != test.row || !strings.Contains(fault.Reason, test.reason) {
			t.Errorf("%v: got %v, %v", test, m, err)
		}
	}
}

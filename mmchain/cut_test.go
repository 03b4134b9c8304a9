package mmchain_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
)

func TestACSRPacksAsItsRowsDo(t *testing.T) {
	setThreads(t, 3)
	random := rand.New(rand.NewPCG(9, 10))
	upTo := func(n int) func(int) int { return func(int) int { return random.IntN(n + 1) } }
	x := newFixture(random, 9000, 300, upTo(30), normal[float64]).
		above(newFixture(random, 6000, 1, every(0), one[float64])).
		above(newFixture(random, 29, 1500, every(1500), normal[float64])).
		above(newFixture(random, 2, 90_000, every(70_000), normal[float64])).
		above(newFixture(random, 9, 80_000, upTo(9000), normal[float64])).
		above(newFixture(random, 3000, 40, upTo(9), one[float64]))
	saved := func(op *mmchain.Operator[float64]) []byte {
		path := filepath.Join(t.TempDir(), "x")
		check(t, op.Save(t.Context(), path, nil))
		return must(os.ReadFile(path))
	}
	for _, height := range []int{31, 1 << 20} { // several batches, and one
		option := mmchain.MaxBlockRows(height)
		want := saved(x.fromRows(t, option))
		var packed *mmchain.Operator[float64]
		expectHelpers(t, "packing", func() { packed = x.csr(t, option, mmchain.Packed()) })
		if !bytes.Equal(saved(packed), want) || !bytes.Equal(saved(x.csr(t, option)), want) {
			t.Errorf("the files differ, with blocks of at most %d rows", height)
		}
	}
}

func TestPackingRefusesChangedIndices(t *testing.T) {
	for _, changed := range [][]int32{{-1, 1, 2}, {0, 1, 5}, {1, 1, 2}, {2, 1, 0}, {0, 1, -3}} {
		index := []int32{0, 1, 2}
		x := must(sparse.NewCSR(2, 5, []int64{0, 2, 3}, index, []float64{1, 2, 3}))
		copy(index, changed)
		_, err := mmchain.FromCSR(t.Context(), x, mmchain.Packed())
		expectError(t, err, sparse.ErrMalformed, "changed after NewCSR")
	}
}

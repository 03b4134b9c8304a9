package sparse_test

import (
	"fmt"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/pool"
)

func TestThreadsThatOutnumberLayersChangeNoBit(t *testing.T) {
	bothTypes(t, testFewLayers[float32], testFewLayers[float64])
}

func testFewLayers[T blas.Float](t *testing.T) {
	s := integers[T](9)
	s.fractions = true
	withOddBlocks := func(cols int) *sparse.CSR[T] {
		return s.csr(24_000, cols, func(i int) []int32 {
			switch {
			case i == 7000:
				return s.indices(17_000, 0, cols)
			case 12_000 <= i && i < 15_000: // a band
				return s.indices(9, i, i+9)
			}
			return s.indices(s.IntN(20), 0, cols)
		})
	}
	matrices := []namedMatrix[T]{{"one layer", withOddBlocks(100_000)}}
	if !testing.Short() {
		matrices = append(matrices, namedMatrix[T]{"two layers", withOddBlocks(40_000)}, namedMatrix[T]{"fine parts", s.uniform(30_000, 33_000, 150)})
	}
	for _, a := range matrices {
		rows, cols := a.Dims()
		for _, c := range []struct {
			width       int
			op          blas.Transpose
			alpha, beta T
		}{{1, blas.NoTrans, 1, 0}, {1, blas.NoTrans, 1.1, 0.3}, {5, blas.Trans, 1, 0.3}, {8, blas.NoTrans, 1, 1}} {
			b, start := s.dense(c.op, rows, c.width), s.dense(blas.NoTrans, cols, c.width)
			result := func() (elements []T) {
				got := scaledCopy(1, start)
				sparse.Gemm(blas.Trans, c.op, c.alpha, a.CSR, b, c.beta, got)
				for i := range cols {
					elements = append(elements, got.Row(i)...)
				}
				return elements
			}
			useThreads(t, 1)
			want := result()
			for _, threads := range []int{3, 11} {
				useThreads(t, threads)
				subject := fmt.Sprintf("%s with %+v on %d threads", a.name, c, threads)
				if threads == 3 {
					expectEqual(t, subject, result(), want)
				} else if !pool.Helped(func() { expectEqual(t, subject, result(), want) }) {
					t.Errorf("no helper took part in %s", subject)
				}
			}
		}
	}
}

func TestFinePartsAddUp(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes two million entries")
	}
	s := integers[float64](10)
	a := s.uniform(30_000, 33_000, 150)
	x, y := s.values(30_000), s.values(33_000)
	want := scaledCopy(2, asColumn(y)).Data
	eachEntry(blas.Trans, a, func(i, j int, value float64) { want[i] += 3 * value * x[j] })
	sparse.Gemv(blas.Trans, 3, a, x, 2, y)
	expectEqual(t, "Gemv", y, want)
}

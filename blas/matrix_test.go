package blas_test

import (
	"slices"
	"testing"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
)

func TestSliceSharesABlock(t *testing.T) {
	m := matrix([]float32{1, 2, 3}, []float32{4, 5, 6}, []float32{7, 8, 9})
	block := m.Slice(1, 3, 1, 3)
	expect(t, "Slice", slices.Concat(block.Row(0), block.Row(1)), 5, 6, 8, 9)
	blas.Scal(10, block.Slice(1, 2, 0, 1).Row(0))
	expect(t, "a change to a slice of a slice", m.Row(2), 7, 80, 9)

	// The empty blocks at the far edges are the last step of a blocked algorithm.
	c := m.Slice(0, 2, 0, 2)
	blas.Gemm(blas.NoTrans, blas.NoTrans, 1, m.Slice(0, 2, 3, 3), m.Slice(3, 3, 0, 2), 2, c)
	expect(t, "Gemm of empty slices", m.Row(0), 2, 4, 3)
}

func TestCopyMatrix(t *testing.T) {
	backend.SetThreads(3)
	defer backend.SetThreads(0)
	testCopyMatrix[float32](t)
	testCopyMatrix[float64](t)
	testCopyMatrix[complex64](t)
	testCopyMatrix[complex128](t)
}

func testCopyMatrix[T blas.Number](t *testing.T) {
	for _, size := range [][2]int{{0, 3}, {3, 0}, {1, 1}, {5, 9}, {1, 9001}, {9001, 2}, {333, 421}} {
		rows, cols := size[0], size[1]
		for _, op := range []blas.Transpose{blas.NoTrans, blas.Trans, blas.ConjTrans} {
			m, n := rows, cols
			if op != blas.NoTrans {
				m, n = n, m
			}
			a := blas.NewMatrix[T](m, n+3).Slice(0, m, 1, n+1)
			for i := range a.Data {
				a.Data[i] = scalar.Make[T](float64(i+1), 1)
			}
			got, want := blas.NewMatrix[T](rows, cols+2), blas.NewMatrix[T](rows, cols+2)
			for i := range rows {
				for j := range cols {
					switch element := &want.Row(i)[j+1]; op {
					case blas.NoTrans:
						*element = a.Row(i)[j]
					case blas.Trans:
						*element = a.Row(j)[i]
					default:
						*element = scalar.Conj(a.Row(j)[i])
					}
				}
			}
			if !pool.Helped(func() { blas.CopyMatrix(op, a, got.Slice(0, rows, 1, cols+1)) }) && rows*cols > 100_000 {
				t.Errorf("no helper took part in a copy of %d×%d", rows, cols)
			}
			if !slices.Equal(got.Data, want.Data) {
				t.Errorf("%c copy of %d×%d %T is wrong", op, rows, cols, a.Data)
			}
		}
	}
}

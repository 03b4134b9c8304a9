package sparse_test

import (
	"slices"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/tests/backendtest"
)

func TestRearrangements(t *testing.T) {
	s := integers[float64](1)
	for _, a := range s.shapes() {
		rows, cols := a.Dims()
		from, to, byRow, byCol := rows/3, rows-rows/4, s.values(rows), s.values(cols)
		transposed, sliced, scaled := entries[float64]{}, entries[float64]{}, entries[float64]{}
		eachEntry(blas.NoTrans, a.CSR, func(i, j int, value float64) {
			transposed[[2]int{j, i}], scaled[[2]int{i, j}] = value, byRow[i]*value*byCol[j]
			if from <= i && i < to {
				sliced[[2]int{i - from, j}] = value
			}
		})
		clone := a.Clone()
		clone.ScaleRows(byRow)
		clone.ScaleCols(byCol)
		expectEntries(t, clone, rows, cols, scaled)
		expectEntries(t, a.Transposed().ToCSR(), cols, rows, transposed)
		expectEntries(t, a.SliceRows(from, to), to-from, cols, sliced)
		expectEntries(t, a.SliceRows(rows, rows), 0, cols, nil)
	}
}

func TestViewsShareValues(t *testing.T) {
	a := must(sparse.NewCSR(2, 3, []int64{0, 2, 3}, []int32{0, 2, 1}, []float64{1, 2, 3}))
	view, slice := a.Transposed(), a.SliceRows(1, 2)
	a.Row(1).Values[0] = 7
	if view.At(1, 1) != 7 || slice.At(0, 1) != 7 || view.Transposed() != a {
		t.Errorf("the view has %v and the slice %v, want 7", view.At(1, 1), slice.At(0, 1))
	}
}

func TestDenseConversion(t *testing.T) {
	m := blas.Matrix[float32]{Rows: 2, Cols: 3, Stride: 4, Data: []float32{0, 5, nan[float32](), 9, -1, 0, 0}}
	a := sparse.FromDense(m)
	if rowPtr, colIdx, _ := a.Raw(); !slices.Equal(rowPtr, []int64{0, 2, 3}) || !slices.Equal(colIdx, []int32{1, 2, 0}) {
		t.Errorf("row pointers %v, columns %v", rowPtr, colIdx)
	}
	expectEqual(t, "ToDense", a.ToDense().Data, []float32{0, 5, nan[float32](), -1, 0, 0})
	expectEqual(t, "CSC.ToDense", a.Transposed().ToDense().Data, []float32{0, -1, 5, 0, nan[float32](), 0})
	expectEntries(t, sparse.FromDense(blas.Matrix[float32]{Rows: 3}), 3, 0, nil)
	expectEntries(t, sparse.CSC[float32]{}.ToCSR(), 0, 0, nil)
}

func TestVectors(t *testing.T) { bothTypes(t, testVectors[float32], testVectors[float64]) }

func testVectors[T blas.Float](t *testing.T) {
	for seed := range uint64(100) {
		s := integers[T](seed)
		n := s.IntN(200)
		x, other, y := s.vector(s.IntN(1+n/(1+s.IntN(20))), n), s.vector(s.IntN(1+n), n), s.values(n)
		full, otherFull := make([]T, n), s.values(n)
		for e, i := range x.Indices {
			full[i] = x.Values[e]
		}
		sparse.Copy(other, otherFull)
		expectEqual(t, "dots", []T{sparse.Dot(x, y), sparse.DotSparse(x, other), sparse.DotSparse(other, x)},
			[]T{blas.Dot(full, y), blas.Dot(full, otherFull), blas.Dot(full, otherFull)})

		want := slices.Clone(y)
		blas.Axpy(-6, full, want)
		sparse.Scal(2, x)
		sparse.Axpy(-3, x, y)
		expectEqual(t, "Scal and Axpy", y, want)

		for _, ul := range []blas.Uplo{blas.Upper, blas.Lower} {
			a := s.dense(blas.NoTrans, n, n)
			want := scaledCopy(1, a)
			var packed, wantPacked []T
			for i := range n {
				for j := range n {
					if i == j || (i < j) == (ul == blas.Upper) {
						want.Row(i)[j] += 3 * otherFull[i] * otherFull[j]
						packed, wantPacked = append(packed, a.Row(i)[j]), append(wantPacked, want.Row(i)[j])
					}
				}
			}
			sparse.Syr(ul, 3, other, a)
			sparse.Spr(ul, n, 3, other, packed)
			expectEqual(t, "Syr", a.Data, want.Data)
			expectEqual(t, "Spr", packed, wantPacked)
		}
	}
}

func TestMoreEntriesThanInt32(t *testing.T) {
	backendtest.SkipUnlessHuge(t)
	rows, cols := 1<<11+2, 1<<20
	rowPtr, colIdx, values := make([]int64, rows+1), make([]int32, rows*cols), make([]float32, rows*cols)
	for i := range rowPtr {
		rowPtr[i] = int64(i * cols)
	}
	for e := range colIdx {
		colIdx[e] = int32(e % cols)
	}
	values[0], values[len(values)-1] = 2, 3
	a := must(sparse.NewCSR(rows, cols, rowPtr, colIdx, values))
	x, y := slices.Repeat([]float32{1}, cols), make([]float32, rows)
	sparse.Gemv(blas.NoTrans, 1, a, x, 0, y)
	sparse.Gemv(blas.Trans, 1, a, y, 0, x)
	expectEqual(t, "the ends", []float32{y[0], y[rows-1], x[0], x[cols-1], float32(a.SliceRows(rows-1, rows).At(0, cols-1))},
		[]float32{2, 3, 4, 9, 3})
}

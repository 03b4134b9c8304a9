package sparse_test

import (
	"math"
	"slices"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
)

// Beyond the lengths of the borrowed slices lies what would pass for one more entry.
func TestRaisedRowPointerReachesNothingBeyondTheSlices(t *testing.T) {
	ones, x := []float64{1, 1}, sparse.Vector[float64]{Indices: []int32{0, 1}, Values: []float64{1, 1}}
	for name, use := range map[string]func(a *sparse.CSR[float64]){
		"Gemv":         func(a *sparse.CSR[float64]) { sparse.Gemv(blas.NoTrans, 1, a, ones, 0, make([]float64, 2)) },
		"Gemv ᵀ":       func(a *sparse.CSR[float64]) { sparse.Gemv(blas.Trans, 1, a, ones, 0, make([]float64, 2)) },
		"GemvSparse":   func(a *sparse.CSR[float64]) { sparse.GemvSparse(blas.NoTrans, 1, a, x, 0, make([]float64, 2)) },
		"GemvSparse ᵀ": func(a *sparse.CSR[float64]) { sparse.GemvSparse(blas.Trans, 1, a, x, 0, make([]float64, 2)) },
		"Row":          func(a *sparse.CSR[float64]) { a.Row(1) },
		"At":           func(a *sparse.CSR[float64]) { a.At(1, 1) },
		"SliceRows":    func(a *sparse.CSR[float64]) { a.SliceRows(1, 2) },
		"ScaleRows":    func(a *sparse.CSR[float64]) { a.ScaleRows([]float64{2, 2}) },
		"ToDense":      func(a *sparse.CSR[float64]) { a.ToDense() },
		"ToCSR":        func(a *sparse.CSR[float64]) { a.Transposed().ToCSR() },
		"Mul":          func(a *sparse.CSR[float64]) { _, _ = sparse.Mul(a, a) },
		"Add":          func(a *sparse.CSR[float64]) { _, _ = sparse.Add(1, a, 1, a) },
	} {
		t.Run(name, func(t *testing.T) {
			rowPtr, colIdx, values := []int64{0, 1, 2}, []int32{1, 0, 1}, []float64{1, 2, 99}
			a, err := sparse.NewCSR(2, 2, rowPtr, colIdx[:2], values[:2])
			if err != nil {
				t.Fatal(err)
			}
			rowPtr[2]++
			defer func() {
				if failure := recover(); failure == nil || values[2] != 99 {
					t.Errorf("panic = %v, and %v lies beyond the values; want a panic and 99", failure, values[2])
				}
			}()
			use(a)
		})
	}
}

func TestAFailedProductRemembersNothing(t *testing.T) {
	for name, change := range map[string]func(rowPtr []int64, colIdx []int32){
		"first pointer":  func(rowPtr []int64, _ []int32) { rowPtr[0] = 1 },
		"middle pointer": func(rowPtr []int64, _ []int32) { rowPtr[1] = math.MinInt64 },
		"last pointer":   func(rowPtr []int64, _ []int32) { rowPtr[2] = 1 },
		"index":          func(_ []int64, colIdx []int32) { colIdx[0] = -1 },
	} {
		t.Run(name, func(t *testing.T) {
			rowPtr, colIdx, y := []int64{0, 1, 2}, []int32{1, 0}, make([]float64, 2)
			a, err := sparse.NewCSR(2, 2, rowPtr, colIdx, []float64{3, 5})
			if err != nil {
				t.Fatal(err)
			}
			product := func() { sparse.Gemv(blas.Trans, 1, a, []float64{1, 1}, 0, y) }
			change(rowPtr, colIdx)
			expectPanic(t, "changed after the matrix was built", product)
			copy(rowPtr, []int64{0, 1, 2})
			copy(colIdx, []int32{1, 0})
			if product(); !slices.Equal(y, []float64{5, 3}) {
				t.Errorf("with the structure restored, y = %v, want [5 3]", y)
			}
		})
	}
}

func TestChangedIndexDoesNotPassIntoAResult(t *testing.T) {
	colIdx := []int32{0, 1}
	a, err := sparse.NewCSR(2, 1000, []int64{0, 1, 2}, colIdx, []float64{3, 5})
	if err != nil {
		t.Fatal(err)
	}
	colIdx[0] = 1000
	identity := sparse.FromDense(blas.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2, Data: []float64{1, 0, 0, 1}})
	expectPanic(t, "indices changed", func() { a.ToDense() })
	expectPanic(t, "indices changed", func() { _, _ = sparse.Mul(identity, a) })
}

package sparse_test

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
)

func TestNilIsNamed(t *testing.T) {
	var (
		m       *sparse.CSR[float64]
		builder *sparse.Builder[float64]
		dense   blas.Matrix[float64]
		empty   = new(sparse.CSR[float64])
	)
	for _, call := range []func(){
		func() { m.Dims() }, func() { m.NNZ() }, func() { m.Raw() }, func() { m.Row(0) }, func() { m.SliceRows(0, 0) },
		func() { m.Clone() }, func() { m.ScaleRows(nil) }, func() { m.ScaleCols(nil) }, func() { m.ToDense() },
		func() { m.At(0, 0) }, func() { m.DoNonZero(nil) }, func() { m.DoRowNonZero(0, nil) }, func() { m.DoColNonZero(0, nil) },
		func() { m.MulVecTo(new(mat.VecDense), false, new(mat.VecDense)) },
	} {
		expectPanic(t, "the matrix is nil", call)
	}
	for _, a := range []sparse.Matrix[float64]{nil, m} {
		for _, call := range []func(){
			func() { sparse.Gemv(blas.NoTrans, 1, a, nil, 0, nil) },
			func() { sparse.GemvSparse(blas.NoTrans, 1, a, sparse.Vector[float64]{}, 0, nil) },
			func() { sparse.Gemm(blas.NoTrans, blas.NoTrans, 1, a, dense, 0, dense) },
			func() { sparse.DenseGemm(blas.NoTrans, blas.NoTrans, 1, dense, a, 0, dense) },
			func() { _, _ = sparse.Mul(empty, a) },
			func() { _, _ = sparse.Add(1, a, 1, empty) },
		} {
			expectPanic(t, "the matrix is nil", call)
		}
	}
	expectPanic(t, "the Builder is nil", func() { builder.Add(0, 0, 1) })
	expectPanic(t, "the Builder is nil", func() { _, _ = builder.Build() })
	expectPanic(t, "an Option is nil", func() { _, _ = sparse.Mul(empty, empty, nil) })
	expectPanic(t, "an Option is nil", func() { _, _ = sparse.Add(1, empty, 1, empty, nil) })
}

func TestZeroValuesAreEmptyMatrices(t *testing.T) {
	built, err := new(sparse.Builder[float64]).Build()
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range []sparse.Matrix[float64]{built, new(sparse.CSR[float64]), sparse.CSC[float64]{}} {
		sparse.Gemv(blas.Trans, 1, a, nil, 0, nil)
		c, err := sparse.Mul(a, a)
		if err != nil {
			t.Fatal(err)
		}
		if rows, cols := c.Dims(); rows != 0 || cols != 0 {
			t.Errorf("the square of a zero %T is %d×%d", a, rows, cols)
		}
	}
}

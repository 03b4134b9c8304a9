package sparse_test

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
)

type gonumMatrix interface {
	mat.Matrix
	mat.NonZeroDoer
	mat.RowNonZeroDoer
	mat.ColNonZeroDoer
	MulVecTo(dst *mat.VecDense, trans bool, x mat.Vector)
}

// eachGonumForm passes one matrix, with stored zeros, in both forms and both types.
func eachGonumForm(t *testing.T, rows, cols int, test func(*testing.T, gonumMatrix, *mat.Dense)) {
	double, single := integers[float64](1).uniform(rows, cols, cols), integers[float32](1).uniform(rows, cols, cols)
	want := mat.NewDense(rows, cols, nil)
	eachEntry(blas.NoTrans, double, want.Set)
	for name, m := range map[string]gonumMatrix{"float64": double, "float32": single, "CSC": double.Transposed().ToCSR().Transposed()} {
		t.Run(name, func(t *testing.T) { test(t, m, want) })
	}
}

func TestGonumSeesTheSameMatrix(t *testing.T) {
	eachGonumForm(t, 9, 7, func(t *testing.T, m gonumMatrix, want *mat.Dense) {
		if !mat.Equal(m, want) || !mat.Equal(m.T(), want.T()) || !mat.Equal(m.T().T(), want) {
			t.Errorf("got\n%v\nwant\n%v", mat.Formatted(m), mat.Formatted(want))
		}
		thrice := mat.NewDense(9, 7, nil)
		add := func(i, j int, v float64) {
			if v == 0 {
				t.Errorf("visited the zero at (%d, %d)", i, j)
			}
			thrice.Set(i, j, thrice.At(i, j)+v)
		}
		m.DoNonZero(add)
		for i := range 9 {
			m.DoRowNonZero(i, add)
		}
		for j := range 7 {
			m.DoColNonZero(j, add)
		}
		if thrice.Apply(func(_, _ int, v float64) float64 { return v / 3 }, thrice); !mat.Equal(thrice, want) {
			t.Errorf("the visits gave\n%v", mat.Formatted(thrice))
		}
		expectPanic(t, mat.ErrRowAccess.Error(), func() { m.At(9, 0) })
		expectPanic(t, mat.ErrColAccess.Error(), func() { m.At(0, -1) })
		expectPanic(t, mat.ErrRowAccess.Error(), func() { m.DoRowNonZero(9, add) })
		expectPanic(t, mat.ErrColAccess.Error(), func() { m.DoColNonZero(7, add) })
		expectPanic(t, mat.ErrShape.Error(), func() { m.MulVecTo(new(mat.VecDense), false, mat.NewVecDense(9, nil)) })
		expectPanic(t, mat.ErrShape.Error(), func() { m.MulVecTo(mat.NewVecDense(9, nil), true, mat.NewVecDense(9, nil)) })
	})
}

func TestMulVecTo(t *testing.T) {
	const n = 8
	eachGonumForm(t, n, n, func(t *testing.T, m gonumMatrix, dense *mat.Dense) {
		for trans, reference := range map[bool]mat.Matrix{false: dense, true: dense.T()} {
			s := integers[float64](2)
			columns, same := mat.NewDense(n, 2, s.values(2*n)), mat.NewVecDense(n, s.values(n))
			for name, c := range map[string]struct {
				dst *mat.VecDense
				x   mat.Vector
			}{
				"empty dst":  {new(mat.VecDense), mat.NewVecDense(n, s.values(n))},
				"strided":    {columns.ColView(0).(*mat.VecDense), columns.ColView(1)},
				"dst is x":   {same, same},
				"transposed": {mat.NewVecDense(n, nil), mat.NewVecDense(n, s.values(n)).TVec().(mat.TransposeVec).TVec()},
			} {
				var want mat.VecDense
				want.MulVec(reference, c.x)
				if m.MulVecTo(c.dst, trans, c.x); !mat.Equal(c.dst, &want) {
					t.Errorf("%s, trans %v: got %v, want %v", name, trans, mat.Formatted(c.dst.T()), mat.Formatted(want.T()))
				}
			}
		}
	})
}

func TestDenseGoesInAndOutWithoutCopy(t *testing.T) {
	whole := mat.NewDense(3, 4, nil)
	back := sparse.ToMat(sparse.FromMat(whole.Slice(1, 3, 1, 3).(*mat.Dense)))
	if back.Set(1, 1, 5); whole.At(2, 2) != 5 || mat.Sum(back) != 5 {
		t.Errorf("got\n%v", mat.Formatted(whole))
	}
	if !sparse.ToMat(blas.NewMatrix[float64](0, 3)).IsEmpty() {
		t.Error("a matrix without elements is not empty")
	}
}

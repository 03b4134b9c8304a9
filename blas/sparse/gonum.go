package sparse

import (
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/matvec"
)

// The methods here implement gonum's interfaces, and panic with its errors. A float32 is widened exactly.

// FromMat returns a view of a gonum matrix, such as a *mat.Dense, and copies nothing.
func FromMat(m mat.RawMatrixer) blas.Matrix[float64] { return blas.Matrix[float64](m.RawMatrix()) }

// ToMat returns a gonum view of m, and copies nothing. A matrix without elements gives an empty mat.Dense.
func ToMat(m blas.Matrix[float64]) *mat.Dense {
	checkDense(m)
	dense := new(mat.Dense)
	if m.Rows > 0 && m.Cols > 0 {
		m.Data = m.Data[:(m.Rows-1)*m.Stride+m.Cols]
		dense.SetRawMatrix(blas64.General(m))
	}
	return dense
}

func checkAccess(i, n int, err mat.Error) {
	if uint(i) >= uint(n) {
		panic(err)
	}
}

// At returns element (i, j), by binary search.
func (m *CSR[T]) At(i, j int) float64 {
	require(m != nil, nilMatrix)
	checkAccess(i, m.rows, mat.ErrRowAccess)
	checkAccess(j, m.cols, mat.ErrColAccess)
	row := m.Row(i)
	if e, found := slices.BinarySearch(row.Indices, int32(j)); found {
		return float64(row.Values[e])
	}
	return 0
}

// T returns [CSR.Transposed].
func (m *CSR[T]) T() mat.Matrix { return m.Transposed() }

// DoNonZero calls fn for each element that is not zero, row by row. It skips stored zeros.
func (m *CSR[T]) DoNonZero(fn func(i, j int, v float64)) {
	require(m != nil, nilMatrix)
	for i := range m.rows {
		m.DoRowNonZero(i, fn)
	}
}

// DoRowNonZero calls fn for each element of row i that is not zero.
func (m *CSR[T]) DoRowNonZero(i int, fn func(i, j int, v float64)) {
	require(m != nil, nilMatrix)
	checkAccess(i, m.rows, mat.ErrRowAccess)
	row := m.Row(i)
	for e, value := range row.Values {
		if value != 0 {
			fn(i, int(row.Indices[e]), float64(value))
		}
	}
}

// DoColNonZero calls fn for each element of column j that is not zero. It searches every row.
func (m *CSR[T]) DoColNonZero(j int, fn func(i, j int, v float64)) {
	require(m != nil, nilMatrix)
	checkAccess(j, m.cols, mat.ErrColAccess)
	for i := range m.rows {
		if value := m.At(i, j); value != 0 {
			fn(i, j, value)
		}
	}
}

// MulVecTo sets dst = m·x, or mᵀ·x if trans is set. An empty dst is resized, and dst may be x.
func (m *CSR[T]) MulVecTo(dst *mat.VecDense, trans bool, x mat.Vector) {
	require(m != nil, nilMatrix)
	routinesFor[T]().mulVecTo(m, dst, trans, x)
}

func mulVecTo[T blas.Float](m *CSR[T], dst *mat.VecDense, trans bool, x mat.Vector) {
	t := blas.NoTrans
	if trans {
		t = blas.Trans
	}
	if rows, cols := newOperand[T](t, m).dims(); !matvec.Fit(dst, rows, cols, x) {
		panic(mat.ErrShape)
	}
	matvec.Apply(dst, x, func(y, x []T) { gemv[T](t, 1, m, x, 0, y) })
}

// At returns element (i, j), by binary search.
func (m CSC[T]) At(i, j int) float64 {
	rows, cols := m.Dims()
	checkAccess(i, rows, mat.ErrRowAccess)
	checkAccess(j, cols, mat.ErrColAccess)
	return m.transpose.At(j, i)
}

// T returns [CSC.Transposed].
func (m CSC[T]) T() mat.Matrix { return m.Transposed() }

// DoNonZero calls fn for each element that is not zero, column by column. It skips stored zeros.
func (m CSC[T]) DoNonZero(fn func(i, j int, v float64)) { m.Transposed().DoNonZero(mirrored(fn)) }

// DoRowNonZero calls fn for each element of row i that is not zero. It searches every column.
func (m CSC[T]) DoRowNonZero(i int, fn func(i, j int, v float64)) {
	checkAccess(i, m.Transposed().cols, mat.ErrRowAccess)
	m.transpose.DoColNonZero(i, mirrored(fn))
}

// DoColNonZero calls fn for each element of column j that is not zero.
func (m CSC[T]) DoColNonZero(j int, fn func(i, j int, v float64)) {
	checkAccess(j, m.Transposed().rows, mat.ErrColAccess)
	m.transpose.DoRowNonZero(j, mirrored(fn))
}

// MulVecTo sets dst = m·x, or mᵀ·x if trans is set. An empty dst is resized, and dst may be x.
func (m CSC[T]) MulVecTo(dst *mat.VecDense, trans bool, x mat.Vector) {
	m.Transposed().MulVecTo(dst, !trans, x)
}

func mirrored(fn func(i, j int, v float64)) func(i, j int, v float64) {
	return func(i, j int, v float64) { fn(j, i, v) }
}

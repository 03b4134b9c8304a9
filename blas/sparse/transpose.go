package sparse

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/blas"
)

// Matrix is a [*CSR] or a [CSC]. No other type can implement it.
type Matrix[T blas.Float] interface {
	mat.Matrix
	// NNZ returns the number of stored entries, stored zeros included.
	NNZ() int
	// stored returns the CSR that holds the entries, and whether the matrix is its transpose.
	stored() (m *CSR[T], transposed bool)
}

func (m *CSR[T]) stored() (*CSR[T], bool) {
	require(m != nil, nilMatrix)
	return m, false
}

// CSC is a matrix in compressed sparse column form: a view of the transpose of a CSR, with which it shares everything.
// The zero value is a 0×0 matrix.
type CSC[T blas.Float] struct{ transpose *CSR[T] }

func (m CSC[T]) stored() (*CSR[T], bool) { return m.Transposed(), true }

// Transposed returns a view of the transpose, and copies nothing.
func (m *CSR[T]) Transposed() CSC[T] { return CSC[T]{m} }

// Transposed returns the CSR whose transpose m is.
func (m CSC[T]) Transposed() *CSR[T] {
	if m.transpose == nil {
		return new(CSR[T])
	}
	return m.transpose
}

// Dims returns the numbers of rows and columns.
func (m CSC[T]) Dims() (rows, cols int) {
	cols, rows = m.Transposed().Dims()
	return rows, cols
}

// NNZ returns the number of stored entries, stored zeros included.
func (m CSC[T]) NNZ() int { return m.Transposed().NNZ() }

// ToCSR returns a copy in row form, so a.Transposed().ToCSR() is the explicit transpose of a.
// It panics if m has more columns than a CSR can.
func (m CSC[T]) ToCSR() *CSR[T] {
	rows, cols := m.Dims()
	require(cols <= math.MaxInt32, tooManyCols)
	colPtr, rowIdx, values := m.Transposed().Raw()
	// next[i+1] is row i's next free place, so it ends as the start of row i+1.
	next := make([]int64, int64(rows)+2)
	counts := next[2:]
	for _, i := range rowIdx {
		counts[i]++
	}
	for i := 2; i < len(next); i++ {
		next[i] += next[i-1]
	}
	c := csrOf(rows, cols, next[:rows+1], make([]int32, len(values)), make([]T, len(values)))
	for j := range cols {
		for e := colPtr[j]; e < colPtr[j+1]; e++ {
			place := &next[int(rowIdx[e])+1]
			c.colIdx[*place], c.values[*place] = int32(j), values[e]
			*place++
		}
	}
	return c
}

// byRows returns m in row form, which for a CSC is a copy.
func byRows[T blas.Float](m Matrix[T]) *CSR[T] {
	stored, transposed := m.stored()
	if transposed {
		return stored.Transposed().ToCSR()
	}
	return stored
}

// operand is op(A) for a sparse A.
type operand[T blas.Float] struct {
	stored     *CSR[T]
	transposed bool
}

func newOperand[T blas.Float](t blas.Transpose, m Matrix[T]) operand[T] {
	require(m != nil, nilMatrix)
	stored, transposed := m.stored()
	return operand[T]{stored, transposed != transposes(t)}
}

func (a operand[T]) dims() (rows, cols int) {
	if a.transposed {
		return a.stored.cols, a.stored.rows
	}
	return a.stored.rows, a.stored.cols
}

func (a operand[T]) flip() operand[T] { return operand[T]{a.stored, !a.transposed} }

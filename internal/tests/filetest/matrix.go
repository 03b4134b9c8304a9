package filetest

import (
	"fmt"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
)

// Describe prints a matrix with enough digits to tell any two numbers apart, 0 and -0 too.
func Describe[T blas.Float](m *sparse.CSR[T]) string {
	rows, cols := m.Dims()
	rowPtr, colIdx, values := m.Raw()
	return fmt.Sprintf("%d×%d %v %v %v", rows, cols, rowPtr, colIdx, values)
}

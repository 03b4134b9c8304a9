package blas_test

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/blas"
)

func ExampleAxpy() {
	y := []float32{1, 1, 1}
	blas.Axpy(2, []float32{1, 2, 3}, y)
	fmt.Println(y)
	// Output: [3 5 7]
}

func ExampleGemv() {
	a := blas.Matrix[float64]{Rows: 2, Cols: 3, Data: []float64{1, 2, 3, 4, 5, 6}, Stride: 3}
	y := make([]float64, 2)
	blas.Gemv(blas.NoTrans, 1, a, []float64{1, 0, -1}, 0, y)
	fmt.Println(y)
	// Output: [-2 -2]
}

func ExampleGemm() {
	a := blas.Matrix[complex128]{Rows: 2, Cols: 2, Data: []complex128{1, 1i, 0, 2}, Stride: 2}
	c := blas.NewMatrix[complex128](2, 2)
	blas.Gemm(blas.ConjTrans, blas.NoTrans, 1, a, a, 0, c)
	fmt.Println(c.Row(0), c.Row(1))
	// Output: [(1+0i) (0+1i)] [(0-1i) (5+0i)]
}

func ExampleImplementation() {
	everyOther := []float64{3, 99, 4}
	fmt.Println(blas.Implementation{}.Dnrm2(2, everyOther, 2))
	// Output: 5
}

func ExampleInstall() {
	blas.Install()
	a := mat.NewDense(2, 2, []float64{1, 2, 3, 4})
	var square mat.Dense
	square.Mul(a, a)
	fmt.Println(square.RawMatrix().Data)
	// Output: [7 10 15 22]
}

// One step of block elimination: the last two rows lose a multiple of the first.
func ExampleMatrix_Slice() {
	m := blas.Matrix[float64]{Rows: 3, Cols: 3, Data: []float64{1, 2, 3, 2, 5, 7, 3, 7, 12}, Stride: 3}
	column, row, rest := m.Slice(1, 3, 0, 1), m.Slice(0, 1, 1, 3), m.Slice(1, 3, 1, 3)
	blas.Gemm(blas.NoTrans, blas.NoTrans, -1, column, row, 1, rest)
	fmt.Println(rest.Row(0), rest.Row(1))
	// Output: [1 1] [1 3]
}

func ExampleCopyMatrix() {
	a := blas.Matrix[float32]{Rows: 2, Cols: 3, Data: []float32{1, 2, 3, 4, 5, 6}, Stride: 3}
	transposed := blas.NewMatrix[float32](3, 2)
	blas.CopyMatrix(blas.Trans, a, transposed)
	fmt.Println(transposed.Data)
	// Output: [1 4 2 5 3 6]
}

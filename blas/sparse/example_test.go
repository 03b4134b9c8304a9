package sparse_test

import (
	"errors"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
)

func ExampleNewCSR() {
	// ⎡1 0 2⎤
	// ⎢0 0 0⎥
	// ⎣0 3 0⎦
	x, err := sparse.NewCSR(3, 3, []int64{0, 2, 2, 3}, []int32{0, 2, 1}, []float64{1, 2, 3})
	if err != nil {
		log.Fatal(err)
	}
	rows, cols := x.Dims()
	fmt.Printf("%d×%d with %d entries\n", rows, cols, x.NNZ())
	// Output: 3×3 with 3 entries
}

func ExampleNewCSR_unsorted() {
	x, err := sparse.NewCSR(1, 3, []int64{0, 3}, []int32{2, 0, 2}, []float32{10, 1, 20})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Raw())
	// Output: [0 2] [0 2] [1 30]
}

func ExampleStructureError() {
	_, err := sparse.NewCSR(2, 3, []int64{0, 1, 2}, []int32{0, 3}, []float64{1, 2})
	if fault, ok := errors.AsType[*sparse.StructureError](err); ok {
		fmt.Println(fault.Row, fault.Reason)
	}
	// Output: 1 column index 3 is outside [0, 3)
}

func ExampleGemv() {
	a := sparse.FromDense(blas.Matrix[float64]{Rows: 2, Cols: 3, Data: []float64{1, 0, 2, 0, 3, 0}, Stride: 3})
	y, x := make([]float64, 2), make([]float64, 3)
	sparse.Gemv(blas.NoTrans, 1, a, []float64{1, 1, 1}, 0, y)
	sparse.Gemv(blas.Trans, 1, a, y, 0, x)
	fmt.Println(y, x)
	// Output: [3 3] [3 9 6]
}

// gonum's dense matrices take part as views.
func ExampleGemm() {
	a := sparse.FromDense(blas.Matrix[float64]{Rows: 2, Cols: 3, Data: []float64{1, 0, 2, 0, 3, 0}, Stride: 3})
	b, c := mat.NewDense(3, 2, []float64{1, 2, 3, 4, 5, 6}), mat.NewDense(2, 2, nil)
	sparse.Gemm(blas.NoTrans, blas.NoTrans, 1, a, sparse.FromMat(b), 0, sparse.FromMat(c))
	fmt.Println(mat.Formatted(c))
	// Output:
	// ⎡11  14⎤
	// ⎣ 9  12⎦
}

func ExampleMul() {
	a := sparse.FromDense(blas.Matrix[float64]{Rows: 2, Cols: 3, Data: []float64{1, 0, 2, 0, 3, 0}, Stride: 3})
	gram, err := sparse.Mul(a.Transposed(), a, sparse.MaxEntries(1e8))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(mat.Formatted(gram))
	// Output:
	// ⎡1  0  2⎤
	// ⎢0  9  0⎥
	// ⎣2  0  4⎦
}

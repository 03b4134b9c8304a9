package sparse_test

import (
	"errors"
	"fmt"
	"log"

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

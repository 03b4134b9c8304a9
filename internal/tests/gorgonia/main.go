package main

import (
	"fmt"

	"github.com/ballast/ballast/blas"
	"gorgonia.org/tensor"
)

func main() {
	tensor.Use(blas.Implementation{})
	a := tensor.New(tensor.WithShape(2, 2), tensor.WithBacking([]float32{1, 2, 3, 4}))
	if square, err := a.MatMul(a); err == nil {
		fmt.Printf("%v on %T\n", square.Data(), tensor.WhichBLAS()) // prints [7 10 15 22] on blas.Implementation
	}
}

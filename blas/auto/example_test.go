package auto_test

import (
	"fmt"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/cblas128"
	"gonum.org/v1/gonum/blas/cblas64"

	_ "github.com/ballast/ballast/blas/auto"
)

func Example() {
	fmt.Printf("%T %T\n", blas32.Implementation(), blas64.Implementation())
	fmt.Printf("%T %T\n", cblas64.Implementation(), cblas128.Implementation())
	// Output:
	// blas.Implementation blas.Implementation
	// blas.Implementation blas.Implementation
}

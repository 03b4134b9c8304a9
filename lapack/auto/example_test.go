package auto_test

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	_ "github.com/ballast/ballast/lapack/auto"
)

func Example() {
	// gonum's own LAPACK overflows on this column.
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(mat.NewDense(2, 1, []float64{1e308, 1e307}))
	qr.QTo(&q)
	fmt.Printf("%.3f\n", q.RawMatrix().Data)
	// Output: [-0.995 -0.100 -0.100 0.995]
}

package lapack_test

import (
	"errors"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/lapack"
)

func ExampleSolve() {
	// 2x + y = 5, and x + 3y = 10.
	a := blas.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2, Data: []float64{2, 1, 1, 3}}
	x := make([]float64, 2)
	if err := lapack.Solve(lapack.Column(x), a, lapack.Column([]float64{5, 10})); err != nil {
		log.Fatal(err)
	}
	fmt.Println(x)
	// Output: [1 3]
}

func ExampleLeastSquares() {
	// Fit y = intercept + slope·t to four points. A has a column of ones, and one of t.
	a := blas.Matrix[float32]{Rows: 4, Cols: 2, Stride: 2, Data: []float32{1, 0, 1, 1, 1, 2, 1, 3}}
	y, line := []float32{1.1, 2.9, 5.1, 6.9}, make([]float32, 2)
	rank, err := lapack.LeastSquares(lapack.Column(line), a, lapack.Column(y))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("y = %.2f + %.2f·t, with rank %d\n", line[0], line[1], rank)
	// Output: y = 1.06 + 1.96·t, with rank 2
}

func ExampleLU() {
	// A circuit's impedances, and two sets of voltages, one in each column.
	a := blas.Matrix[complex128]{Rows: 2, Cols: 2, Stride: 2, Data: []complex128{2 + 1i, -1, -1, 1 - 1i}}
	b := blas.Matrix[complex128]{Rows: 2, Cols: 2, Stride: 2, Data: []complex128{5, 0, 0, 5}}
	var lu lapack.LU[complex128]
	if err := lu.Factorize(a); err != nil {
		log.Fatal(err)
	}
	if err := lu.Solve(b, b); err != nil { // the currents overwrite the voltages
		log.Fatal(err)
	}
	logAbs, sign := lu.LogDet()
	fmt.Printf("%.1f\ndeterminant %.1f, condition number %.1f\n", b.Data, sign*complex(math.Exp(logAbs), 0), lu.Cond())
	// Output:
	// [(3.0-1.0i) (2.0+1.0i) (2.0+1.0i) (3.0+4.0i)]
	// determinant (2.0-1.0i), condition number 4.7
}

func ExampleCholesky() {
	// The log-density of a Gaussian with mean 0, at the point x.
	covariance := blas.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2, Data: []float64{4, 2, 2, 10}}
	x, weighted := []float64{1, -1}, make([]float64, 2)
	var cholesky lapack.Cholesky[float64]
	if err := cholesky.Factorize(covariance); err != nil {
		log.Fatal(err)
	}
	if err := cholesky.Solve(lapack.Column(weighted), lapack.Column(x)); err != nil {
		log.Fatal(err)
	}
	density := -(blas.Dot(x, weighted) + cholesky.LogDet() + 2*math.Log(2*math.Pi)) / 2
	fmt.Printf("L = %v, log-density %.4f\n", cholesky.L().Data, density)
	// Output: L = [2 0 1 3], log-density -3.8796
}

func ExampleQR() {
	// Q's columns are an orthonormal basis for A's.
	a := blas.Matrix[float64]{Rows: 3, Cols: 2, Stride: 2, Data: []float64{2, 3, 2, 0, 1, 3}}
	var qr lapack.QR[float64]
	if err := qr.Factorize(a); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Q = %.2f\nR = %.2f\n", qr.Q().Data, qr.R().Data)
	// Output:
	// Q = [-0.67 0.33 -0.67 -0.67 -0.33 0.67]
	// R = [-3.00 -3.00 0.00 3.00]
}

func ExamplePivotedQR() {
	// The last column is twice the first, so only one of them is needed.
	a := blas.Matrix[float64]{Rows: 3, Cols: 3, Stride: 3, Data: []float64{1, 0, 2, 2, 1, 4, 3, 0, 6}}
	var qr lapack.PivotedQR[float64]
	if err := qr.Factorize(a); err != nil {
		log.Fatal(err)
	}
	fmt.Println("independent columns:", qr.ColumnOrder()[:qr.Rank()])
	// Output: independent columns: [2 1]
}

func ExamplePivotError() {
	a := blas.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2, Data: []float64{1, 2, 2, 4}}
	err := new(lapack.LU[float64]).Factorize(a)
	var pivot *lapack.PivotError
	if errors.As(err, &pivot) {
		fmt.Println(err)
		fmt.Println("column", pivot.Index, "depends on those before it")
	}
	// Output:
	// lapack: matrix is singular at pivot 1
	// column 1 depends on those before it
}

func ExampleInstall() {
	lapack.Install() // or import lapack/auto

	var x mat.VecDense
	if err := x.SolveVec(mat.NewDense(2, 2, []float64{2, 1, 1, 3}), mat.NewVecDense(2, []float64{5, 10})); err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.RawVector().Data)
	// Output: [1 3]
}

func ExampleEigenSym() {
	// The principal axes of a covariance.
	covariance := blas.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2, Data: []float64{5, 2, 2, 2}}
	var e lapack.EigenSym[float64]
	if err := e.Factorize(covariance); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("variances %.1f along the columns of %.3f\n", e.Values(), e.Vectors().Data)
	// Output: variances [1.0 6.0] along the columns of [-0.447 0.894 0.894 0.447]
}

func ExampleSVD() {
	// Every row is a multiple of (3, 4).
	a := blas.Matrix[float32]{Rows: 3, Cols: 2, Stride: 2, Data: []float32{3, 4, 6, 8, 6, 8}}
	var svd lapack.SVD[float32]
	if err := svd.Factorize(a); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("values %.2f, rank %d, direction %.2f\n", svd.Values(), svd.Rank(), svd.VH().Row(0))
	// Output: values [15.00 0.00], rank 1, direction [0.60 0.80]
}

func ExampleEigen() {
	// A damped spring, as d/dt (position, speed) = A·(position, speed).
	a := blas.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2, Data: []float64{0, 1, -5, -2}}
	e := lapack.Eigen[float64]{ValuesOnly: true}
	if err := e.Factorize(a); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", e.Values())
	// Output: [(-1.0+2.0i) (-1.0-2.0i)]
}

func ExampleSchur() {
	// This matrix has the eigenvalue 2 twice, but only one eigenvector.
	a := blas.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2, Data: []float64{1, 1, -1, 3}}
	var schur lapack.Schur[float64]
	if err := schur.Factorize(a); err != nil {
		log.Fatal(err)
	}
	t := schur.Form()
	fmt.Printf("diagonal %.1f and %.1f, coupled by %.1f\n", t.Row(0)[0], t.Row(1)[1], math.Abs(t.Row(0)[1]))
	// Output: diagonal 2.0 and 2.0, coupled by 2.0
}

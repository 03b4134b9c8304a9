package mmchain_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
)

// Weighted ridge regression with an intercept, on columns with mean 0 and variance 1. Centring would fill a sparse X,
// so the standardised Z = (X − 1·meanᵀ)·diag(scale) is never formed: Z·b is X·(scale ⊙ b) less a constant.
func Example_standardised() {
	ctx := context.Background()
	x, err := sparse.NewCSR(5, 2, []int64{0, 1, 2, 4, 4, 5}, []int32{0, 1, 0, 1, 0}, []float64{100, 2, 300, 1, 200})
	exitOn(err)
	y := []float64{7, -1, 8, 5, 9}            // 5 + 0.02·x₀ − 3·x₁
	w := []float64{0.1, 0.3, 0.2, 0.25, 0.15} // the sample weights, which add up to 1
	const lambda = 1e-6

	op, err := mmchain.FromCSR(ctx, x)
	exitOn(err)
	rows, cols := op.Dims()
	column := func(v []float64) blas.Matrix[float64] {
		return blas.Matrix[float64]{Rows: len(v), Cols: 1, Data: v, Stride: 1}
	}

	// The variance is E[x²] − E[x]². A constant column gets the scale 0.
	mean, scale := make([]float64, cols), make([]float64, cols)
	exitOn(op.Xtu(ctx, mean, w))
	exitOn(op.SquaredXtU(ctx, column(scale), column(w)))
	for j, meanSquare := range scale {
		if scale[j] = 0; meanSquare-mean[j]*mean[j] > 1e-12*meanSquare {
			scale[j] = 1 / math.Sqrt(meanSquare-mean[j]*mean[j])
		}
	}
	unscaled := func(b []float64) []float64 {
		v := make([]float64, cols)
		for j := range v {
			v[j] = scale[j] * b[j]
		}
		return v
	}

	// gradient returns ZᵀW(Z·b − target) + λb, in one pass. The sum of the residuals centres the Xᵀ half.
	gradient := func(b, target []float64) []float64 {
		v, g, sum := unscaled(b), make([]float64, cols), []float64{0}
		offset := blas.Dot(mean, v)
		exitOn(op.Apply(ctx, column(g), column(v), sum, func(firstRow int, z blas.Matrix[float64], sums []float64) error {
			for i := range z.Rows {
				z.Row(i)[0] = w[firstRow+i] * (z.Row(i)[0] - offset - target[firstRow+i])
				sums[0] += z.Row(i)[0]
			}
			return nil
		}))
		blas.Axpy(-sum[0], mean, g)
		g = unscaled(g)
		blas.Axpy(lambda, b, g)
		return g
	}

	// Conjugate gradients. Z's columns have mean 0, so the intercept is not part of the system.
	b, noTarget := make([]float64, cols), make([]float64, rows)
	g := gradient(b, y)
	direction := append([]float64(nil), g...)
	for squared := blas.Dot(g, g); squared > 1e-20; {
		curved := gradient(direction, noTarget)
		length := squared / blas.Dot(direction, curved)
		blas.Axpy(-length, direction, b)
		blas.Axpy(-length, curved, g)
		previous := squared
		squared = blas.Dot(g, g)
		blas.Scal(squared/previous, direction)
		blas.Axpy(1, g, direction)
	}
	exitOn(op.Close())

	coefficients := unscaled(b)
	fmt.Printf("intercept %.3f, coefficients %.3f\n", blas.Dot(w, y)-blas.Dot(mean, coefficients), coefficients)
	// Output: intercept 5.000, coefficients [0.020 -3.000]
}

func exitOn(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

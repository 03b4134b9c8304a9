package lapack

import (
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scalar"
)

func logDet[T blas.Number](f *factors[T]) (float64, T) {
	f.mustExist()
	if f.rows != f.cols {
		panic(notSquare("A", f.rows, f.cols))
	}
	diagonal, turn := squareOf(f), complex128(1) // turn is the determinant of P or Q
	switch f.method {
	case byLU:
		for i, other := range f.pivots {
			if i != other {
				turn = -turn
			}
		}
	case byQR:
		tree := treeOf(f)
		q := tree.Root()
		diagonal, turn = q.A, q.Determinant()
	default:
		logarithm, _ := factor.LogProduct(f.rows, diagonal)
		return logarithm + logarithm, 1
	}
	logarithm, sign := factor.LogProduct(f.rows, diagonal)
	sign = scalar.Mul(sign, turn)
	return logarithm, scalar.Make[T](real(sign)+0, imag(sign)+0) // adding 0 turns −0 into 0
}

func condition[T blas.Number](f *factors[T]) float64 {
	f.mustExist()
	switch k := registry.SparingKernels[T](); {
	case f.rows == 0 || f.cols == 0:
		return 1
	case f.singular != nil:
		return math.Inf(1)
	case f.method == byLU:
		return factor.OfLU(f.rows, squareOf(f)).WholeCondition(k)
	case f.method == byQR || f.method == byPivotedQR:
		tree, _ := solverOf(f)
		return tree.Condition(k)
	default:
		return factor.OfCholesky(f.method == byUpperCholesky, f.rows, squareOf(f)).WholeCondition(k)
	}
}

func triangle[T blas.Number](f *factors[T], half blas.Uplo) blas.Matrix[T] {
	f.mustExist()
	k, m, n, from, upper := registry.SparingKernels[T](), min(f.rows, f.cols), f.cols, squareOf(f), half == blas.Upper
	result := blas.NewMatrix[T](m, n)
	to := blockOf(&result)
	switch {
	case f.method == byQR || f.method == byPivotedQR:
		tree := treeOf(f)
		from = tree.Root().A
	case f.method != byLU && upper != (f.method == byUpperCholesky):
		other := triangle(f, map[bool]blas.Uplo{true: blas.Lower, false: blas.Upper}[upper])
		factor.Copy(k, blas.ConjTrans, n, n, blockOf(&other), to)
		return result
	}
	factor.CopyTriangle(k, upper, m, n, from, to)
	for i := 0; f.method == byLU && !upper && i < n; i++ {
		to.Set(i, i, 1)
	}
	return result
}

func formQ[T blas.Number](f *factors[T], cols int) blas.Matrix[T] {
	f.mustExist()
	q, tree := blas.NewMatrix[T](f.rows, cols), treeOf(f)
	tree.FormQ(registry.SparingKernels[T](), cols, blockOf(&q))
	return q
}

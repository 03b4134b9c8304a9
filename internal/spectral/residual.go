package spectral

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// Fits reports whether A·V − V·Λ and Aᴴ·U − U·Λᴴ are only rounding errors, for those vectors that g has.
func (g *General[T]) Fits(f *kernel.Family, a factor.Block[T]) bool {
	if g.Left.Data == nil && g.Right.Data == nil {
		return true
	}
	k, n := kernel.Of[T](f), len(g.Values)
	scaled, product, values := borrowPadded[T](n, n), factor.Borrow[T](n, n), scratch.Get[complex128](n)
	defer scaled.Release()
	defer product.Release()
	defer scratch.Put(values)
	factor.Copy(k, blas.NoTrans, n, n, a, scaled)
	exponent, largest := moderate(k, scaled)
	copy(values, g.Values)
	scaleBy(kernel.Of[complex128](f), -exponent, values)
	tolerance := float64(16 * float64(n) * scalar.Epsilon[T]() * largest)
	fits := func(op blas.Transpose, vectors factor.Block[T]) bool {
		if vectors.Data == nil {
			return true
		}
		factor.Multiply(k, op, blas.NoTrans, n, n, n, 1, scaled, vectors, 0, product)
		for i := range n {
			if !isRowTimesValues(product.Row(i, n), vectors.Row(i, n), values, op == blas.ConjTrans, tolerance) {
				return false
			}
		}
		return true
	}
	return fits(blas.NoTrans, g.Right) && fits(blas.ConjTrans, g.Left)
}

// isRowTimesValues compares product with a row of the vectors times their values, or times the conjugates of those.
func isRowTimesValues[T scalar.Number](product, row []T, values []complex128, conjugates bool, tolerance float64) bool {
	for j := 0; j < len(row); j++ {
		value, got, x := values[j], scalar.Wide(product[j]), scalar.Wide(row[j])
		if isPair[T](values, j) {
			j++
			got, x = complex(real(got), real(scalar.Wide(product[j]))), complex(real(x), real(scalar.Wide(row[j])))
		}
		if conjugates {
			value = scalar.Conj(value)
		}
		if !(scalar.Abs1(got-scalar.Mul(value, x)) <= tolerance) {
			return false
		}
	}
	return true
}

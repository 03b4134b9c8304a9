package lapack_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/lapack"
)

func TestEigenSym(t *testing.T) {
	inEachType(t, testEigenSym[float32], testEigenSym[float64], testEigenSym[complex64], testEigenSym[complex128])
}

func testEigenSym[T blas.Number](t *testing.T) {
	var e lapack.EigenSym[T]
	orders := append([]int{0, 1, 2, 3, 5, 8, 17, 33, 66}, byEffort(nil, []int{4, 9, 16, 32, 65, 131, 300}, []int{4, 9, 16, 32, 65, 131, 300, 570})...)
	eachSpectrum[T](t, orders, func(t *testing.T, rng *rand.Rand, b wide, exponent int) {
		n := b.Rows
		whole := narrow[T](rng, fill(identity(n), func(i, j int) complex128 { return (at(b, i, j) + cmplx.Conj(at(b, j, i))) / 2 }), exponent)
		e.Triangle, e.ValuesOnly = []blas.Uplo{0, blas.Upper, blas.Lower}[rng.IntN(3)], false
		half := fill(clone(whole), func(i, j int) T {
			if i != j && (i < j) == (e.Triangle == blas.Lower) {
				return scalar.Make[T](math.NaN(), 0)
			}
			return at(whole, i, j)
		})
		factorizeUnchanged(t, e.Factorize, half)
		a, v, values := widen(whole, exponent), widen(e.Vectors(), 0), e.Values()
		if !slices.IsSorted(values) || len(values) != n {
			t.Fatalf("the values are %v", values)
		}
		checkSmall[T](t, "A·V − V·Λ", minus(times(a, v), times(v, diagonal(n, n, values, exponent))), terms(n), norm(a))
		checkOrthonormal[T](t, "V", v)
		checkPhases(t, v)

		e.ValuesOnly = true
		if must(t, e.Factorize(half)); !slices.Equal(e.Values(), values) {
			t.Error("the values differ without the vectors")
		}
	})
}

package lapack_test

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/scalar"
)

// A spectrumKind is a kind of square matrix that is hard in its own way. Symmetric and general problems take what suits them.
type spectrumKind struct {
	name string
	make func(rng *rand.Rand, n int, random func() wide, rotate func(wide) wide) wide
}

func elementwise(element func(n, i, j int) float64) func(*rand.Rand, int, func() wide, func(wide) wide) wide {
	return func(_ *rand.Rand, n int, _ func() wide, _ func(wide) wide) wide {
		return fill(blas.NewMatrix[complex128](n, n), func(i, j int) complex128 { return complex(element(n, i, j), 0) })
	}
}

// withValues returns the kind Q·diag(value)·Qᴴ.
func withValues(value func(rng *rand.Rand, n, i int) float64) func(*rand.Rand, int, func() wide, func(wide) wide) wide {
	return func(rng *rand.Rand, n int, _ func() wide, rotate func(wide) wide) wide {
		q, d := rotate(identity(n)), identity(n)
		for i := range n {
			d.Row(i)[i] = complex(value(rng, n, i), 0)
		}
		return times(times(q, d), adjoint(q))
	}
}

func when(holds bool, x float64) float64 {
	if holds {
		return x
	}
	return 0
}

func spectrumKinds[T blas.Number]() []spectrumKind {
	epsilon := scalar.Epsilon[T]()
	return []spectrumKind{
		{"random", func(_ *rand.Rand, _ int, random func() wide, _ func(wide) wide) wide { return random() }},
		{"clusters", withValues(func(rng *rand.Rand, _, i int) float64 { return float64(i%3) + 30*epsilon*rng.Float64() })},
		{"close", withValues(func(_ *rand.Rand, _, i int) float64 { return 1 + float64(i)*math.Sqrt(epsilon) })},
		{"repeated", withValues(func(_ *rand.Rand, _, i int) float64 { return float64(i%2*2 - 1) })},
		{"falling values", withValues(func(_ *rand.Rand, n, i int) float64 { return math.Pow(epsilon, 1.5*float64(i)/float64(n)) })},
		{"low rank", withValues(func(rng *rand.Rand, n, i int) float64 { return when(i < n/3, 1+rng.Float64()) })},
		{"graded", func(_ *rand.Rand, n int, random func() wide, _ func(wide) wide) wide {
			a := random()
			return fill(a, func(i, j int) complex128 {
				return at(a, i, j) * complex(math.Pow(epsilon, 2*float64(i+j)/float64(n)), 0)
			})
		}},
		{"graded upward", func(_ *rand.Rand, n int, random func() wide, _ func(wide) wide) wide {
			a := random()
			return fill(a, func(i, j int) complex128 {
				return at(a, i, j) * complex(math.Pow(epsilon, float64(2*n-2-i-j)/float64(n)), 0)
			})
		}},
		{"glued Wilkinson", elementwise(func(_, i, j int) float64 {
			return when(i == j, math.Abs(float64(i%21-10))) + when(i-j == 1 || j-i == 1, 1-when(max(i, j)%21 == 0, 1-math.Sqrt(epsilon)))
		})},
		{"second differences", elementwise(func(_, i, j int) float64 { return when(i == j, 2) - when(i-j == 1 || j-i == 1, 1) })},
		{"zero", elementwise(func(_, _, _ int) float64 { return 0 })},
		{"identity", elementwise(func(_, i, j int) float64 { return when(i == j, 1) })},
		{"ones", elementwise(func(_, _, _ int) float64 { return 1 })},
		{"Jordan", elementwise(func(_, i, j int) float64 { return when(i == j, 1) + when(j == i+1, 1) })},
		{"nilpotent", elementwise(func(_, i, j int) float64 { return when(i == j+1, 1) })},
		{"cyclic shift", elementwise(func(n, i, j int) float64 { return when(i == (j+1)%n, 1) })},
		{"rotated Jordan", func(rng *rand.Rand, n int, _ func() wide, rotate func(wide) wide) wide {
			q := rotate(identity(n))
			return times(times(q, elementwise(func(_, i, j int) float64 { return when(j == i+1 && j%5 != 0, 1) })(rng, n, nil, nil)), adjoint(q))
		}},
		{"sparse", func(rng *rand.Rand, n int, _ func() wide, _ func(wide) wide) wide {
			return fill(identity(n), func(_, _ int) complex128 { return complex(when(rng.IntN(n) < 2, float64(rng.IntN(5)-2)), 0) })
		}},
	}
}

// eachSpectrum runs test on every kind at each order, times 2^exponent: 1, or near an end of the type's range.
func eachSpectrum[T blas.Number](t *testing.T, orders []int, test func(t *testing.T, rng *rand.Rand, a wide, exponent int)) {
	t.Parallel()
	rng, far := newRand(), 1005
	if scalar.IsSingle[T]() {
		far = 110
	}
	for _, n := range orders {
		for i, kind := range spectrumKinds[T]() {
			if skips := n / byEffort(4, 60, 250); i > 0 && rng.IntN(1+skips) > 0 { // a large order gets only some kinds
				continue
			}
			exponent := []int{0, 0, far, 20 - far, far / 2, -far / 2}[rng.IntN(6)]
			a := kind.make(rng, n, func() wide { return widen(random[T](rng, n, n), 0) }, func(a wide) wide { return rotated[T](rng, a) })
			t.Run(fmt.Sprint(n, "/", kind.name, "/", exponent), func(t *testing.T) { test(t, rng, a, exponent) })
		}
	}
}

func diagonal(rows, cols int, values []float64, exponent int) wide {
	d := blas.NewMatrix[complex128](rows, cols)
	for i, value := range values {
		d.Row(i)[i] = complex(math.Ldexp(value, -exponent), 0)
	}
	return d
}

// checkOrthonormal holds the columns to a few times n·ε.
func checkOrthonormal[T blas.Number](t *testing.T, name string, q wide) {
	t.Helper()
	checkSmall[T](t, name+"ᴴ"+name+" − I", minus(times(adjoint(q), q), identity(q.Cols)), terms(q.Rows), 1)
}

// checkPhases checks that each column's first large element is real and positive.
func checkPhases(t *testing.T, v wide) {
	t.Helper()
	rows := op(blas.Trans, v)
	for j := range rows.Rows {
		largest := cmplx.Abs(slices.MaxFunc(rows.Row(j), func(x, y complex128) int { return cmp.Compare(cmplx.Abs(x), cmplx.Abs(y)) }))
		for _, x := range rows.Row(j) {
			if share := cmplx.Abs(x) / largest; share > 0.9899 && imag(x) == 0 && real(x) > 0 {
				break
			} else if !(share < 0.9901) {
				t.Fatalf("the first large element of vector %d is %v", j, x)
			}
		}
	}
}

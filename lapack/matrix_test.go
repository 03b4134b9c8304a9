package lapack_test

import (
	"bytes"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
)

// wide is a matrix in which the tests check definitions.
type wide = blas.Matrix[complex128]

// padded returns a matrix of NaNs with room between its rows, and none after the last.
func padded[T blas.Number](rng *rand.Rand, rows, cols int) blas.Matrix[T] {
	a := blas.Matrix[T]{Rows: rows, Cols: cols, Stride: max(1, cols+rng.IntN(2)*rng.IntN(9))}
	if rows > 0 {
		a.Data = slices.Repeat([]T{scalar.Make[T](math.NaN(), math.NaN())}, (rows-1)*a.Stride+cols)
	}
	return a
}

func fill[T blas.Number](a blas.Matrix[T], element func(i, j int) T) blas.Matrix[T] {
	for i := range a.Rows {
		for j := range a.Cols {
			a.Data[i*a.Stride+j] = element(i, j)
		}
	}
	return a
}

func at[T blas.Number](a blas.Matrix[T], i, j int) T { return a.Data[i*a.Stride+j] }

func random[T blas.Number](rng *rand.Rand, rows, cols int) blas.Matrix[T] {
	part := func() float64 { return float64(rng.Int32()-1<<30) / (1 << 30) }
	return fill(padded[T](rng, rows, cols), func(_, _ int) T { return scalar.Make[T](part(), part()) })
}

// definite returns a Hermitian matrix whose diagonal dominates.
func definite[T blas.Number](rng *rand.Rand, n int) blas.Matrix[T] {
	a := random[T](rng, n, n)
	return fill(a, func(i, j int) T {
		if i == j {
			return scalar.Make[T](float64(2*n), 0)
		} else if i > j {
			return scalar.Conj(at(a, j, i))
		}
		return at(a, i, j)
	})
}

func fromRows[T blas.Number](rows ...[]T) blas.Matrix[T] {
	return blas.Matrix[T]{Rows: len(rows), Cols: len(rows[0]), Stride: len(rows[0]), Data: slices.Concat(rows...)}
}

func clone[T blas.Number](a blas.Matrix[T]) blas.Matrix[T] {
	a.Data = slices.Clone(a.Data)
	return a
}

func shifted(x complex128, exponent int) complex128 {
	if exponent == 0 {
		return x
	}
	return complex(math.Ldexp(real(x), exponent), math.Ldexp(imag(x), exponent))
}

// narrow returns A·2^exponent, rounded to T, with padding.
func narrow[T blas.Number](rng *rand.Rand, a wide, exponent int) blas.Matrix[T] {
	return fill(padded[T](rng, a.Rows, a.Cols), func(i, j int) T {
		x := shifted(at(a, i, j), exponent)
		return scalar.Make[T](real(x), imag(x))
	})
}

// widen returns A/2^exponent.
func widen[T blas.Number](a blas.Matrix[T], exponent int) wide {
	return fill(blas.NewMatrix[complex128](a.Rows, a.Cols), func(i, j int) complex128 { return shifted(scalar.Wide(at(a, i, j)), -exponent) })
}

func identity(n int) wide {
	a := blas.NewMatrix[complex128](n, n)
	for i := range n {
		a.Row(i)[i] = 1
	}
	return a
}

func op(t blas.Transpose, a wide) wide {
	if t == blas.NoTrans {
		return a
	}
	b := blas.NewMatrix[complex128](a.Cols, a.Rows)
	blas.CopyMatrix(t, a, b)
	return b
}

func adjoint(a wide) wide { return op(blas.ConjTrans, a) }

var transposes = []blas.Transpose{blas.NoTrans, blas.Trans, blas.ConjTrans}

func times(a, b wide) wide {
	c := blas.NewMatrix[complex128](a.Rows, b.Cols)
	blas.Gemm(blas.NoTrans, blas.NoTrans, 1, a, b, 0, c)
	return c
}

func minus(a, b wide) wide {
	return fill(blas.NewMatrix[complex128](a.Rows, a.Cols), func(i, j int) complex128 { return at(a, i, j) - at(b, i, j) })
}

// norm is the 1-norm.
func norm(a wide) (largest float64) {
	sums := make([]float64, a.Cols)
	for i := range a.Rows {
		for j, x := range a.Row(i) {
			sums[j] += scalar.Abs(x)
		}
	}
	for _, sum := range sums {
		largest = max(largest, sum)
	}
	return largest
}

// checkSmall is LAPACK's test of a residual: it must be within 30 roundings of the given size, for each of n terms.
func checkSmall[T blas.Number](t *testing.T, name string, residual wide, n int, size float64) {
	t.Helper()
	if got := norm(residual); got != 0 {
		if ratio := got / size / float64(max(n, 1)) / (scalar.Epsilon[T]() / 2); !(ratio < 30) {
			t.Errorf("%s is %.3g times its rounding error", name, ratio)
		}
	}
}

func checkPadding[T blas.Number](t *testing.T, a blas.Matrix[T]) {
	t.Helper()
	for i, x := range a.Data {
		if i%a.Stride >= a.Cols && !scalar.IsNaN(x) {
			t.Fatalf("%v was written between the rows", x)
		}
	}
}

func sameBits[T blas.Number](a, b []T) bool { return bytes.Equal(memory.BytesOf(a), memory.BytesOf(b)) }

func checkTriangular[T blas.Number](t *testing.T, half blas.Uplo, a blas.Matrix[T]) {
	t.Helper()
	for i := range a.Rows {
		for j, x := range a.Row(i) {
			if x != 0 && (half == blas.Upper && j < i || half == blas.Lower && j > i) {
				t.Fatalf("the triangle has %v at (%d, %d)", x, i, j)
			}
		}
	}
}

// A family is a kind of test matrix. Its elements are about 2^exponent in size.
type family struct {
	name      string
	condition float64 // the ratio of the extreme singular values, or 0 for random elements
	exponent  int
	// Rows or columns are scaled by random powers of two, within so many either way.
	rowSpread, columnSpread int
}

// families lists all for a small problem, and otherwise plain random matrices and one other.
func families[T blas.Number](size int) []family {
	epsilon, far := scalar.Epsilon[T](), 960
	if scalar.IsSingle[T]() {
		far = 96
	}
	all := []family{
		{name: "random"},
		{name: "graded", condition: 1 / math.Sqrt(epsilon)},
		{name: "nearly singular", condition: 0.001 / epsilon},
		{name: "huge", exponent: far},
		{name: "tiny", exponent: -far},
		{name: "large", exponent: far/2 + 10},
		{name: "small", exponent: -far/2 - 10},
		{name: "scaled columns", columnSpread: far / 3},
		{name: "scaled rows", rowSpread: 4},
	}
	if size > byEffort(5, 17, 65) {
		return []family{all[0], all[1+size%(len(all)-1)]}[byEffort(1, 0, 0):]
	}
	return all
}

// rotated returns H·A for a product H of a few random reflectors, which are real if T is.
func rotated[T blas.Number](rng *rand.Rand, a wide) wide {
	for range 4 {
		v := widen(random[T](rng, a.Rows, 1), 0)
		if a.Rows > 0 {
			length := blas.Nrm2(v.Data)
			blas.Gemm(blas.NoTrans, blas.NoTrans, complex(-2/length/length, 0), v, times(adjoint(v), a), 1, a)
		}
	}
	return a
}

// grades returns a matrix whose diagonal falls evenly from 1 to 1/condition, in random order.
func grades(rng *rand.Rand, rows, cols int, condition float64) wide {
	a, n := blas.NewMatrix[complex128](rows, cols), min(rows, cols)
	for i, place := range rng.Perm(n) {
		a.Row(place)[place] = complex(math.Pow(condition, -float64(i)/float64(max(n-1, 1))), 0)
	}
	return a
}

func spreads(rng *rand.Rand, n, spread int) []int {
	exponents := make([]int, n)
	for i := range exponents {
		exponents[i] = rng.IntN(2*spread+1) - spread
	}
	return exponents
}

func generate[T blas.Number](rng *rand.Rand, f family, rows, cols int) blas.Matrix[T] {
	a := widen(random[T](rng, rows, cols), 0)
	if f.condition > 0 {
		a = rotated[T](rng, adjoint(rotated[T](rng, grades(rng, cols, rows, f.condition))))
	}
	byRow, byColumn := spreads(rng, rows, f.rowSpread), spreads(rng, cols, f.columnSpread)
	return narrow[T](rng, fill(a, func(i, j int) complex128 { return shifted(at(a, i, j), byRow[i]+byColumn[j]) }), f.exponent)
}

// generateDefinite returns a positive definite member of the family.
func generateDefinite[T blas.Number](rng *rand.Rand, f family, n int) blas.Matrix[T] {
	a := widen(definite[T](rng, n), 0)
	if f.condition > 0 {
		root := rotated[T](rng, grades(rng, n, n, math.Sqrt(f.condition)))
		a = times(root, adjoint(root))
	}
	scales := spreads(rng, n, f.rowSpread+f.columnSpread/2)
	return narrow[T](rng, fill(blas.NewMatrix[complex128](n, n), func(i, j int) complex128 {
		return shifted(at(a, i, j)+cmplx.Conj(at(a, j, i)), scales[i]+scales[j]-1)
	}), f.exponent)
}

// ofRank returns a product of two random matrices.
func ofRank[T blas.Number](rng *rand.Rand, rows, cols, rank int) (a blas.Matrix[T], right wide) {
	left, right := widen(random[T](rng, rows, rank), 0), widen(random[T](rng, rank, cols), 0)
	for i := range rank { // which keeps both far from a lower rank
		left.Row(i)[i] += complex(float64(rank), 0)
		right.Row(i)[i] += complex(float64(rank), 0)
	}
	return narrow[T](rng, times(left, right), 0), right
}

package lapack_test

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/lapack"
)

// squareFactors is what LU, Cholesky and QR have in common.
type squareFactors[T blas.Number] interface {
	Factorize(a blas.Matrix[T]) error
	Solve(x, b blas.Matrix[T]) error
	SolveTrans(t blas.Transpose, x, b blas.Matrix[T]) error
	Inverse(dst blas.Matrix[T]) error
	Cond() float64
}

// eachSquare runs test on each order and family. One value serves them all, so its memory is reused in every way.
func eachSquare[T blas.Number](t *testing.T, test func(t *testing.T, rng *rand.Rand, f family, n int)) {
	t.Parallel()
	rng, all := newRand(), orders()
	rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	for _, n := range all {
		for _, f := range families[T](n) {
			t.Run(fmt.Sprint(n, "/", f.name), func(t *testing.T) { test(t, rng, f, n) })
		}
	}
}

func factorizeUnchanged[T blas.Number](t *testing.T, factorize func(blas.Matrix[T]) error, a blas.Matrix[T]) {
	t.Helper()
	before := clone(a)
	if must(t, factorize(a)); !sameBits(a.Data, before.Data) {
		t.Fatal("Factorize wrote A")
	}
}

// checkSolves checks the solves and the inverse of a matrix whose elements are about 2^exponent. It returns κ.
func checkSolves[T blas.Number](t *testing.T, rng *rand.Rand, f squareFactors[T], a wide, exponent int) (condition float64) {
	t.Helper()
	n := a.Rows
	for _, trans := range transposes {
		cols := []int{0, 1, 1, 2, 5, 19, 70}[rng.IntN(byEffort(5, 7, 7))]
		b, x := narrow[T](rng, widen(random[T](rng, n, cols), 0), exponent/2), padded[T](rng, n, cols)
		must(t, f.SolveTrans(trans, x, b))
		checkPadding(t, x)
		solution := widen(x, exponent/2-exponent)
		checkSmall[T](t, "op(A)·X − B", minus(times(op(trans, a), solution), widen(b, exponent/2)), n, norm(op(trans, a))*norm(solution))
		if must(t, f.SolveTrans(trans, b, b)); !sameBits(widen(b, 0).Data, widen(x, 0).Data) {
			t.Error("a solve in place has another result")
		}
	}
	dst := padded[T](rng, n, n)
	err := f.Inverse(dst)
	if errors.Is(err, lapack.ErrNotFinite) && exponent < 0 && f.Cond() > 1e6 { // the inverse of a tiny matrix is huge
		return f.Cond()
	}
	must(t, err)
	checkPadding(t, dst)
	inverse := widen(dst, -exponent)
	condition = norm(a) * norm(inverse)
	checkSmall[T](t, "A⁻¹·A − I", minus(times(inverse, a), identity(n)), n, condition)
	return max(condition, 1)
}

func checkEstimate(t *testing.T, got, want float64) {
	t.Helper()
	if !(want/5 <= got && got <= want*1.02) {
		t.Errorf("the condition number is about %g, and its estimate is %g", want, got)
	}
}

func TestLU(t *testing.T) {
	inEachType(t, testLU[float32], testLU[float64], testLU[complex64], testLU[complex128])
}

func testLU[T blas.Number](t *testing.T) {
	var lu lapack.LU[T]
	eachSquare[T](t, func(t *testing.T, rng *rand.Rand, f family, n int) {
		given := generate[T](rng, f, n, n)
		factorizeUnchanged(t, lu.Factorize, given)
		a, l, order := widen(given, f.exponent), widen(lu.L(), 0), lu.RowOrder()
		checkTriangular(t, blas.Lower, l)
		checkTriangular(t, blas.Upper, lu.U())
		for i, x := range l.Data {
			if i%(n+1) == 0 && x != 1 || cmplx.Abs(x) > 1.415 || !scalar.IsComplex[T]() && cmplx.Abs(x) > 1 {
				t.Fatalf("L has %v at (%d, %d)", x, i/n, i%n)
			}
		}
		reordered := fill(clone(a), func(i, j int) complex128 { return at(a, order[i], j) })
		checkSmall[T](t, "L·U − P·A", minus(times(l, widen(lu.U(), f.exponent)), reordered), n, norm(a))
		checkEstimate(t, lu.Cond(), checkSolves(t, rng, &lu, a, f.exponent))

		b, x, once := narrow[T](rng, widen(random[T](rng, n, 3), 0), f.exponent), padded[T](rng, n, 3), padded[T](rng, n, 3)
		must(t, lu.Solve(x, b))
		if must(t, lapack.Solve(once, given, b)); !sameBits(widen(once, 0).Data, widen(x, 0).Data) {
			t.Error("Solve differs from LU.Solve")
		}
	})
}

func TestCholesky(t *testing.T) {
	inEachType(t, testCholesky[float32], testCholesky[float64], testCholesky[complex64], testCholesky[complex128])
}

func testCholesky[T blas.Number](t *testing.T) {
	var cholesky lapack.Cholesky[T]
	eachSquare[T](t, func(t *testing.T, rng *rand.Rand, f family, n int) {
		whole := generateDefinite[T](rng, f, n)
		a := widen(whole, f.exponent)
		for _, cholesky.Triangle = range []blas.Uplo{[]blas.Uplo{0, blas.Upper}[n%2], blas.Lower} {
			half := fill(clone(whole), func(i, j int) T {
				if i != j && (i < j) == (cholesky.Triangle == blas.Lower) {
					return scalar.Make[T](math.NaN(), 0)
				}
				return at(whole, i, j)
			})
			factorizeUnchanged(t, cholesky.Factorize, half)
			l, u := widen(cholesky.L(), f.exponent/2), widen(cholesky.U(), f.exponent/2)
			checkTriangular(t, blas.Upper, u)
			if norm(minus(l, adjoint(u))) != 0 {
				t.Error("L is not Uᴴ")
			}
			checkSmall[T](t, "L·U − A", minus(times(l, u), a), n, norm(a))
			if inverse := padded[T](rng, n, n); cholesky.Inverse(inverse) == nil && norm(minus(widen(inverse, 0), adjoint(widen(inverse, 0)))) != 0 {
				t.Error("the inverse is not exactly Hermitian")
			}
			checkEstimate(t, cholesky.Cond(), checkSolves(t, rng, &cholesky, a, f.exponent))
		}
	})
}

func TestSquareQR(t *testing.T) {
	inEachType(t, testSquareQR[float32], testSquareQR[float64], testSquareQR[complex64], testSquareQR[complex128])
}

func testSquareQR[T blas.Number](t *testing.T) {
	var qr lapack.QR[T]
	eachSquare[T](t, func(t *testing.T, rng *rand.Rand, f family, n int) {
		given := generate[T](rng, f, n, n)
		factorizeUnchanged(t, qr.Factorize, given)
		checkQR(t, rng, &qr, widen(given, f.exponent), f.exponent)
		checkSolves(t, rng, &qr, widen(given, f.exponent), f.exponent)
		var ofR lapack.LU[complex128]
		r, inverse := widen(qr.R(), f.exponent), blas.NewMatrix[complex128](n, n)
		must(t, ofR.Factorize(r))
		must(t, ofR.Inverse(inverse))
		checkEstimate(t, qr.Cond(), max(1, norm(r)*norm(inverse)))
	})
}

// The determinant of P·L·D·U is known, and far outside the type's range.
func TestLogDet(t *testing.T) {
	inEachType(t, testLogDet[float32], testLogDet[float64], testLogDet[complex64], testLogDet[complex128])
}

func testLogDet[T blas.Number](t *testing.T) {
	rng := newRand()
	for _, n := range []int{0, 1, 2, 3, 8, 21, 50} {
		for _, exponent := range []int{0, 60, -60} {
			l, d, wantLog, wantSign := widen(random[T](rng, n, n), 5), identity(n), 0.0, complex128(1)
			for i := range n {
				clear(l.Row(i)[i:])
				x := scalar.Wide(at(random[T](rng, 1, 1), 0, 0))
				l.Row(i)[i], d.Row(i)[i] = 1, x+scalar.Sign(x)
				wantLog, wantSign = wantLog+math.Log(1+cmplx.Abs(x))+float64(exponent)*math.Ln2, wantSign*scalar.Sign(x)
			}
			a := times(times(l, d), adjoint(l))
			if n > 1 {
				blas.Swap(a.Row(0), a.Row(n-1))
				wantSign = -wantSign
			}
			check := func(name string, gotLog float64, gotSign T) {
				bound := 20*float64(n)*scalar.Epsilon[T]() + 1e-14*math.Abs(wantLog)
				if !(math.Abs(gotLog-wantLog) <= bound && cmplx.Abs(scalar.Wide(gotSign)-wantSign) <= bound) {
					t.Errorf("%s of order %d: %v and %v, want %v and %v", name, n, gotLog, gotSign, wantLog, wantSign)
				}
			}
			var lu lapack.LU[T]
			var qr lapack.QR[T]
			var cholesky lapack.Cholesky[T]
			must(t, lu.Factorize(narrow[T](rng, a, exponent)))
			must(t, qr.Factorize(narrow[T](rng, a, exponent)))
			logAbs, sign := lu.LogDet()
			check("LU", logAbs, sign)
			logAbs, sign = qr.LogDet()
			check("QR", logAbs, sign)

			fill(d, func(i, j int) complex128 { return complex(cmplx.Abs(at(d, i, j)), 0) })
			must(t, cholesky.Factorize(narrow[T](rng, times(times(l, d), adjoint(l)), exponent)))
			wantSign = 1
			check("Cholesky", cholesky.LogDet(), 1)
		}
	}
}

package lapack_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/lapack"
)

func checkSVD[T blas.Number](t *testing.T, svd *lapack.SVD[T], given blas.Matrix[T], exponent int) {
	t.Helper()
	svd.ValuesOnly = false
	factorizeUnchanged(t, svd.Factorize, given)
	m, n, count := given.Rows, given.Cols, min(given.Rows, given.Cols)
	a, u, v, values := widen(given, exponent), widen(svd.U(), 0), adjoint(widen(svd.VH(), 0)), svd.Values()
	if len(values) != count || !slices.IsSortedFunc(values, func(x, y float64) int { return cmp.Compare(y, x) }) || count > 0 && math.Signbit(values[count-1]) {
		t.Fatalf("the values are %v", values)
	}
	if svd.Full && (u.Cols != m || v.Cols != n) || !svd.Full && (u.Cols != count || v.Cols != count) {
		t.Fatalf("there are %d left and %d right vectors", u.Cols, v.Cols)
	}
	checkSmall[T](t, "U·Σ·Vᴴ − A", minus(times(times(u, diagonal(u.Cols, v.Cols, values, exponent)), adjoint(v)), a), terms(max(m, n)), max(norm(a), norm(adjoint(a))))
	checkOrthonormal[T](t, "U", u)
	checkOrthonormal[T](t, "V", v)
	if m < n {
		u, v = v, u
	}
	checkPhases(t, v)
	checkPhases(t, u.Slice(0, u.Rows, count, u.Cols))

	svd.ValuesOnly = true
	if must(t, svd.Factorize(given)); !slices.Equal(svd.Values(), values) {
		t.Error("the values differ without the vectors")
	}
}

func TestSVD(t *testing.T) {
	inEachType(t, testSVD[float32], testSVD[float64], testSVD[complex64], testSVD[complex128])
}

func testSVD[T blas.Number](t *testing.T) {
	var svd lapack.SVD[T]
	orders := append([]int{0, 1, 2, 3, 5, 8, 21, 45}, byEffort(nil, []int{4, 9, 20, 42, 83, 230}, []int{4, 9, 20, 42, 83, 230, 530})...)
	eachSpectrum[T](t, orders, func(t *testing.T, rng *rand.Rand, a wide, exponent int) {
		n := a.Rows
		for _, part := range []wide{a, []wide{a.Slice(0, n, 0, n-n/4), a.Slice(0, n-n/4, 0, n), a.Slice(0, n, 0, n/4), a.Slice(0, n/4, 0, n)}[rng.IntN(4)]} {
			svd.Full = rng.IntN(2) == 0
			checkSVD(t, &svd, narrow[T](rng, part, exponent), exponent)
		}
	})
}

func TestLongSVD(t *testing.T) {
	inEachType(t, testLongSVD[float32], testLongSVD[float64], testLongSVD[complex64], testLongSVD[complex128])
}

func testLongSVD[T blas.Number](t *testing.T) {
	var svd lapack.SVD[T]
	eachShape[T](t, func(t *testing.T, rng *rand.Rand, f family, m, n int) {
		svd.Full = max(m, n) <= 300 && rng.IntN(2) == 0
		checkSVD(t, &svd, generate[T](rng, f, m, n), f.exponent)
	})
}

func TestSVDSolves(t *testing.T) {
	inEachType(t, testSVDSolves[float32], testSVDSolves[float64], testSVDSolves[complex64], testSVDSolves[complex128])
}

func testSVDSolves[T blas.Number](t *testing.T) {
	rng := newRand()
	for i, size := range [][3]int{{0, 3, 0}, {3, 0, 0}, {4, 3, 0}, {5, 5, 5}, {9, 4, 4}, {4, 9, 4}, {12, 12, 7}, {60, 25, 9}, {25, 60, 24}} {
		m, n, rank := size[0], size[1], size[2]
		given, rows := ofRank[T](rng, m, n, rank)
		svd, b, x, inverse := lapack.SVD[T]{Full: i%2 == 0}, random[T](rng, m, 3), padded[T](rng, n, 3), padded[T](rng, n, m)
		must(t, cmp.Or(svd.Factorize(given), svd.Solve(x, b), svd.PseudoInverse(inverse)))
		if svd.Rank() != rank || (svd.Cond() < 100) != (rank == min(m, n)) {
			t.Errorf("%d×%d of rank %d has rank %d, and Cond %v", m, n, rank, svd.Rank(), svd.Cond())
		}
		checkPadding(t, x)
		checkPadding(t, inverse)
		checkShortest[T](t, widen(given, 0), widen(x, 0), widen(b, 0), &rows)
		checkShortest[T](t, widen(given, 0), widen(inverse, 0), identity(m), &rows)
	}
	svd, x := lapack.SVD[T]{Tolerance: 0.01}, make([]T, 2)
	must(t, svd.Factorize(fromRows([]T{0.001, 0}, []T{0, 2})))
	if must(t, svd.Solve(lapack.Column(x), lapack.Column([]T{1, 1}))); x[0] != 0 || x[1] != 0.5 || math.Abs(svd.Cond()-2000) > 0.001 {
		t.Errorf("with a tolerance, x = %v and Cond is %v", x, svd.Cond())
	}
}

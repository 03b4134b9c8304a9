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
	"github.com/ballast/ballast/lapack"
)

// unitaryFactors is what both kinds of QR have in common.
type unitaryFactors[T blas.Number] interface {
	Q() blas.Matrix[T]
	FullQ() blas.Matrix[T]
	R() blas.Matrix[T]
	ApplyQ(blas.Side, blas.Transpose, blas.Matrix[T]) error
}

// shapes lists wide and tall problems. Those with 2,048 rows or more have leaves.
func shapes() [][2]int {
	all := [][2]int{{0, 3}, {3, 0}, {1, 5}, {5, 1}, {2, 3}, {7, 4}, {4, 9}, {9, 8}, {16, 17}, {17, 16}, {40, 9}, {9, 40}, {4100, 3}, {3, 4100}}
	if !testing.Short() {
		all = append(all, [][2]int{{97, 130}, {130, 97}, {300, 49}, {33, 200}, {104, 105}, {1025, 21}, {2047, 9}, {2048, 9}, {5000, 1}, {4500, 101}}...)
	}
	return append(all, byEffort(nil, [][2]int{{9000, 33}}, [][2]int{{20000, 33}, {33, 20000}, {450, 420}})...)
}

func eachShape[T blas.Number](t *testing.T, test func(t *testing.T, rng *rand.Rand, f family, m, n int)) {
	t.Parallel()
	rng := newRand()
	for _, shape := range shapes() {
		for _, f := range families[T](shape[0] + shape[1]/2) {
			t.Run(fmt.Sprint(shape[0], "x", shape[1], "/", f.name), func(t *testing.T) { test(t, rng, f, shape[0], shape[1]) })
		}
	}
}

// terms is the n of checkSmall for a matrix of so many rows. A long sum must do better than LAPACK's bound, which is idle there.
func terms(m int) int { return min(m, 100) }

// checkQR checks that Q·R = A, column by column, that Q is unitary, and that ApplyQ agrees with it.
func checkQR[T blas.Number](t *testing.T, rng *rand.Rand, f unitaryFactors[T], a wide, exponent int) {
	t.Helper()
	m, steps, q, r := a.Rows, min(a.Rows, a.Cols), widen(f.Q(), 0), widen(f.R(), exponent)
	checkTriangular(t, blas.Upper, r)
	residual := minus(times(q, r), a)
	for j := range a.Cols {
		checkSmall[T](t, "Q·R − A", residual.Slice(0, m, j, j+1), terms(m), norm(a.Slice(0, m, j, j+1)))
		if j < steps && imag(at(r, j, j)) != 0 {
			t.Errorf("R's diagonal has %v", at(r, j, j))
		}
	}
	checkSmall[T](t, "QᴴQ − I", minus(times(adjoint(q), q), identity(steps)), terms(m), 1)
	if m <= byEffort(50, 300, 1100) {
		full := widen(f.FullQ(), 0)
		checkSmall[T](t, "the full QᴴQ − I", minus(times(adjoint(full), full), identity(m)), m, 1)
		checkSmall[T](t, "the full Q − the thin", minus(full.Slice(0, m, 0, steps), q), m, 1)
		q = full
	}
	// With only the thin Q, the tests fix the part of each product that it reaches.
	for _, side := range []blas.Side{blas.Left, blas.Right} {
		trans, breadth := transposes[rng.IntN(3)], []int{1, 3, 40}[rng.IntN(byEffort(2, 3, 3))]
		onLeft := map[blas.Side]blas.Transpose{blas.Left: blas.NoTrans, blas.Right: blas.Trans}[side] // C·M = (Mᵀ·Cᵀ)ᵀ
		matrix, c := op(onLeft, op(trans, q)), widen(random[T](rng, m, breadth), 0)
		clear(c.Data[matrix.Cols*breadth:])
		product := narrow[T](rng, op(onLeft, c), 0)
		must(t, f.ApplyQ(side, trans, product))
		checkPadding(t, product)
		got, want := op(onLeft, widen(product, 0)), times(matrix, c.Slice(0, matrix.Cols, 0, breadth))
		checkSmall[T](t, "the product with Q", minus(got.Slice(0, want.Rows, 0, breadth), want), terms(m), max(norm(c), norm(want)))
	}
}

// checkShortest checks that X minimises ‖A·X − B‖, and lies in the span of the given rows. A nil rows are A's own.
func checkShortest[T blas.Number](t *testing.T, a, x, b wide, rows *wide) {
	t.Helper()
	residual, n := minus(times(a, x), b), terms(max(a.Rows, a.Cols))
	checkSmall[T](t, "Aᴴ·(A·X − B)", times(adjoint(a), residual), n, norm(adjoint(a))*(norm(a)*norm(x)+norm(b)))
	if rows == nil && a.Rows >= a.Cols {
		return
	}
	var basis lapack.QR[complex128]
	must(t, basis.Factorize(adjoint(*cmp.Or(rows, &a))))
	q := basis.Q()
	checkSmall[T](t, "the part of X in A's null space", minus(x, times(q, times(adjoint(q), x))), n, norm(x)*min(basis.Cond(), 1e30))
}

func TestRectangularQR(t *testing.T) {
	inEachType(t, testRectangularQR[float32], testRectangularQR[float64], testRectangularQR[complex64], testRectangularQR[complex128])
}

func testRectangularQR[T blas.Number](t *testing.T) {
	var qr lapack.QR[T]
	eachShape[T](t, func(t *testing.T, rng *rand.Rand, f family, m, n int) {
		given := generate[T](rng, f, m, n)
		a := widen(given, f.exponent)
		factorizeUnchanged(t, qr.Factorize, given)
		if checkQR(t, rng, &qr, a, f.exponent); m < n && f.columnSpread > 0 { // then the rows are nearly parallel
			return
		}
		for _, trans := range transposes {
			matrix, cols := op(trans, a), []int{1, 1, 2, 20}[rng.IntN(4)]
			b, x := narrow[T](rng, widen(random[T](rng, matrix.Rows, cols), 0), f.exponent), padded[T](rng, matrix.Cols, cols)
			must(t, qr.SolveTrans(trans, x, b))
			checkPadding(t, x)
			checkShortest[T](t, matrix, widen(x, 0), widen(b, f.exponent), nil)

			if f.condition*1e4*scalar.Epsilon[T]() > 1 { // the rank is then a matter of tolerance
				continue
			}
			rank, err := lapack.LeastSquares(x, narrow[T](rng, matrix, f.exponent), b)
			if must(t, err); rank != min(m, n) && (f.condition == 0 || !scalar.IsSingle[T]()) {
				t.Errorf("LeastSquares used rank %d", rank)
			}
			checkPadding(t, x)
			checkShortest[T](t, matrix, widen(x, 0), widen(b, f.exponent), nil)
		}
	})
}

// So many leaves have a stack of Rs that is tall in turn.
func TestLeavesOfLeaves(t *testing.T) {
	if byEffort(true, true, false) {
		t.Skip("too slow for this run; BALLAST_TEST_WIDE=1 without -short includes it")
	}
	const m, n = 140_000, 64
	rng := newRand()
	a, want, b := random[float64](rng, m, n), random[float64](rng, n, 2), blas.NewMatrix[float64](m, 2)
	blas.Gemm(blas.NoTrans, blas.NoTrans, 1, a, want, 0, b)
	var qr lapack.QR[float64]
	x, once := blas.NewMatrix[float64](n, 2), blas.NewMatrix[float64](n, 2)
	_, err := lapack.LeastSquares(once, a, b)
	must(t, cmp.Or(err, qr.Factorize(a), qr.Solve(x, b)))
	checkSmall[float64](t, "QR's error", minus(widen(x, 0), widen(want, 0)), 1, norm(widen(want, 0)))
	checkSmall[float64](t, "LeastSquares' error", minus(widen(once, 0), widen(want, 0)), 1, norm(widen(want, 0)))

	must(t, qr.SolveTrans(blas.Trans, b, want))
	blas.Gemm(blas.Trans, blas.NoTrans, 1, a, b, 0, x)
	checkSmall[float64](t, "Aᵀ·X − B", minus(widen(x, 0), widen(want, 0)), 1, norm(widen(want, 0)))
}

func checkPivotedQR[T blas.Number](t *testing.T, rng *rand.Rand, qr *lapack.PivotedQR[T], given blas.Matrix[T], exponent int) {
	t.Helper()
	factorizeUnchanged(t, qr.Factorize, given)
	a, order, r := widen(given, exponent), qr.ColumnOrder(), widen(qr.R(), exponent)
	for j, column := range slices.Sorted(slices.Values(order)) {
		if j != column {
			t.Fatalf("the order is %v", order)
		}
	}
	checkQR(t, rng, qr, fill(clone(a), func(i, j int) complex128 { return at(a, i, order[j]) }), exponent)
	// Each pivot is the longest of the columns that were left. Downdated norms have half their digits.
	for j := range r.Cols {
		squares := 0.0
		for i := min(j, r.Rows-1); i >= 0; i-- {
			squares += math.Pow(cmplx.Abs(at(r, i, j)), 2)
			if pivot := cmplx.Abs(at(r, i, i)); math.Sqrt(squares) > pivot*(1+100*math.Sqrt(scalar.Epsilon[T]())) {
				t.Fatalf("pivot %d is %g, but column %d was %g long", i, pivot, j, math.Sqrt(squares))
			}
		}
	}
}

func TestPivotedQR(t *testing.T) {
	inEachType(t, testPivotedQR[float32], testPivotedQR[float64], testPivotedQR[complex64], testPivotedQR[complex128])
}

func testPivotedQR[T blas.Number](t *testing.T) {
	var qr lapack.PivotedQR[T]
	eachShape[T](t, func(t *testing.T, rng *rand.Rand, f family, m, n int) {
		checkPivotedQR(t, rng, &qr, generate[T](rng, f, m, n), f.exponent)
	})
}

func TestRankDeficient(t *testing.T) {
	inEachType(t, testRankDeficient[float32], testRankDeficient[float64], testRankDeficient[complex64], testRankDeficient[complex128])
}

func testRankDeficient[T blas.Number](t *testing.T) {
	t.Parallel()
	rng := newRand()
	var qr lapack.PivotedQR[T]
	for _, shape := range append(shapes(), [2]int{3, 3}, [2]int{12, 12}, [2]int{40, 40}) {
		m, n := shape[0], shape[1]
		ranks := slices.Compact([]int{0, min(m, n) / 2, max(min(m, n)-1, 0)})
		if m*n > byEffort(100, 10_000, 100_000) {
			ranks = ranks[rng.IntN(len(ranks)):][:1]
		}
		for _, want := range ranks {
			t.Run(fmt.Sprint(m, "x", n, "/", want), func(t *testing.T) {
				given, rows := ofRank[T](rng, m, n, want)
				if checkPivotedQR(t, rng, &qr, given, 0); qr.Rank() != want {
					t.Fatalf("the rank is %d", qr.Rank())
				}
				a, b, x := widen(given, 0), random[T](rng, m, 2), padded[T](rng, n, 2)
				must(t, qr.Solve(x, b))
				checkShortest[T](t, a, widen(x, 0), widen(b, 0), &rows)

				x = padded[T](rng, n, 2)
				rank, err := lapack.LeastSquares(x, given, b)
				if must(t, err); rank != want {
					t.Fatalf("LeastSquares used rank %d", rank)
				}
				checkShortest[T](t, a, widen(x, 0), widen(b, 0), &rows)

				columns, c := adjoint(times(a, adjoint(rows))), random[T](rng, n, 2)
				must(t, qr.SolveTrans(blas.ConjTrans, b, c))
				checkShortest[T](t, adjoint(a), widen(b, 0), widen(c, 0), &columns)
			})
		}
	}
}

func TestToleranceSetsTheRank(t *testing.T) {
	a := fromRows([]float64{1e-3, 0, 0}, []float64{0, 1, 0}, []float64{0, 0, 1e-9})
	for tolerance, want := range map[float64][]float64{0: {1e3, 1, 1e9}, 1e-6: {1e3, 1, 0}, 0.01: {0, 1, 0}} {
		qr, x := lapack.PivotedQR[float64]{Tolerance: tolerance}, make([]float64, 3)
		must(t, qr.Factorize(a))
		must(t, qr.Solve(lapack.Column(x), lapack.Column([]float64{1, 1, 1})))
		if !slices.EqualFunc(x, want, func(x, want float64) bool { return math.Abs(x-want) <= 1e-15*want }) {
			t.Errorf("with a tolerance of %v, x = %v, want %v", tolerance, x, want)
		}
	}
}

// An intercept beside an indicator for every group is the commonest dependent design. Its sums have rounding errors that
// do not cancel.
func TestIndicatorsAreFoundDependent(t *testing.T) {
	inEachType(t, testIndicators[float32], testIndicators[float64], testIndicators[complex64], testIndicators[complex128])
}

func testIndicators[T blas.Number](t *testing.T) {
	rng := newRand()
	for _, m := range []int{6, 30, 100, 1000, byEffort(4200, 50_000, 300_000)} {
		for _, groups := range []int{2, 3, 5} {
			a, b, x := blas.NewMatrix[T](m, 1+groups), blas.NewMatrix[T](m, 1), blas.NewMatrix[T](1+groups, 1)
			for i := range m {
				group := []int{i % groups, i * groups / m}[groups%2]
				a.Row(i)[0], a.Row(i)[1+group], b.Data[i] = 1, 1, at(random[T](rng, 1, 1), 0, 0)
			}
			var qr lapack.QR[T]
			must(t, qr.Factorize(a))
			checkPivot(t, qr.Solve(x, b), lapack.ErrSingular, groups)
			if rank, err := lapack.LeastSquares(x, a, b); rank != groups || err != nil {
				t.Errorf("%d rows in %d groups have rank %d: %v", m, groups, rank, err)
			}
		}
	}
}

// Equal numbers are the worst case for the rounding errors of a long sum.
func TestOnesHaveRankOne(t *testing.T) {
	inEachType(t, testOnes[float32], testOnes[float64], testOnes[complex64], testOnes[complex128])
}

func testOnes[T blas.Number](t *testing.T) {
	rng := newRand()
	for trial := range byEffort(4, 60, 300) {
		m, n := []int{4853, 8200, 2 + rng.IntN(300), 300 + rng.IntN(9000)}[min(trial, 2+trial%2)], []int{5, 5, 2, 17, 40, 110}[trial%6]
		a, x := fill(blas.NewMatrix[T](m, n), func(_, _ int) T { return 1 }), blas.NewMatrix[T](n, 1)
		if rank, err := lapack.LeastSquares(x, a, a.Slice(0, m, 0, 1)); rank != 1 || err != nil {
			t.Errorf("%d×%d ones have rank %d: %v", m, n, rank, err)
		}
	}
}

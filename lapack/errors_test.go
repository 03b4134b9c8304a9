package lapack_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/lapack"
)

func checkPivot(t *testing.T, err, kind error, index int) {
	t.Helper()
	var pivot *lapack.PivotError
	if !errors.Is(err, kind) || !errors.As(err, &pivot) || pivot.Index != index || !strings.HasSuffix(err.Error(), fmt.Sprint("pivot ", index)) {
		t.Errorf("the error is %v, want %v at pivot %d", err, kind, index)
	}
}

func checkError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("the error is %v, want %v with %q", err, kind, text)
	}
}

func TestErrorsNameThePivot(t *testing.T) {
	inEachType(t, testPivots[float32], testPivots[float64], testPivots[complex64], testPivots[complex128])
}

func testPivots[T blas.Number](t *testing.T) {
	rng := newRand()
	var lu lapack.LU[T]
	var qr lapack.QR[T]
	for _, n := range []int{1, 2, 5, 9, 20, byEffort(35, 230, 230)} {
		for _, j := range []int{0, n / 2, n - 1} {
			a, x := random[T](rng, n, n), blas.NewMatrix[T](n, 1)
			fill(a.Slice(0, n, j, j+1), func(_, _ int) T { return 0 })
			checkPivot(t, lu.Factorize(a), lapack.ErrSingular, j)
			checkPivot(t, lu.Solve(x, x), lapack.ErrSingular, j)
			checkPivot(t, lu.Inverse(clone(a)), lapack.ErrSingular, j)
			checkPivot(t, lapack.Solve(x, a, x), lapack.ErrSingular, j)
			if logAbs, sign := lu.LogDet(); !math.IsInf(logAbs, -1) || sign != 0 || !math.IsInf(lu.Cond(), 1) {
				t.Errorf("a singular matrix has LogDet %v and %v, and Cond %v", logAbs, sign, lu.Cond())
			}
			order := lu.RowOrder()
			reordered := fill(widen(a, 0), func(i, j int) complex128 { return scalar.Wide(at(a, order[i], j)) })
			checkSmall[T](t, "L·U − P·A", minus(times(widen(lu.L(), 0), widen(lu.U(), 0)), reordered), n, norm(reordered))
			must(t, qr.Factorize(a))
			checkPivot(t, qr.Solve(x, x), lapack.ErrSingular, j)

			for _, half := range []blas.Uplo{blas.Upper, blas.Lower} {
				cholesky, a := lapack.Cholesky[T]{Triangle: half}, definite[T](rng, n)
				a.Row(j)[j] = 0
				checkPivot(t, cholesky.Factorize(a), lapack.ErrNotPositiveDefinite, j)
				checkError(t, cholesky.Solve(x, x), lapack.ErrNoFactors, "failed")
			}
		}
	}
	// Rounding leaves these a last pivot that is not zero.
	for _, a := range []blas.Matrix[T]{
		fromRows([]T{1, 2, 3}, []T{4, 5, 6}, []T{7, 8, 9}), fromRows([]T{49, 1}, []T{49, 1}), fromRows([]T{0.1, 0.7}, []T{0.3, 2.1}),
		fromRows([]T{1, 2, 3 << 30}, []T{4, 5, 6 << 30}, []T{7, 8, 9 << 30}),
	} {
		x := blas.NewMatrix[T](a.Rows, 1)
		checkPivot(t, lapack.Solve(x, a, x), lapack.ErrSingular, a.Rows-1)
		must(t, qr.Factorize(a))
		checkPivot(t, qr.Solve(x, x), lapack.ErrSingular, a.Rows-1)
	}
	for _, shape := range [][2]int{{2, 3}, {3, 8}, {9, 17}, {20, 100}} {
		a, row := random[T](rng, shape[0], shape[1]), shape[0]/2
		copy(a.Row(row), a.Row(0))
		must(t, qr.Factorize(a))
		checkPivot(t, qr.Solve(blas.NewMatrix[T](a.Cols, 1), random[T](rng, a.Rows, 1)), lapack.ErrSingular, row)
	}
	for i := range 50 {
		x := scalar.Make[T](0.1*float64(i+1), 0)
		checkPivot(t, new(lapack.Cholesky[T]).Factorize(fromRows([]T{x, x}, []T{x, x})), lapack.ErrNotPositiveDefinite, 1)
	}
}

func TestUnitsDoNotMakeAMatrixSingular(t *testing.T) {
	a, x := fromRows([]float64{2, 1e-100}, []float64{1e-100, 3e-200}), make([]float64, 2)
	b := lapack.Column([]float64{3, 4e-100})
	check := func(name string, err error) {
		if must(t, err); math.Abs(x[0]-1) > 1e-15 || math.Abs(x[1]/1e100-1) > 1e-15 {
			t.Errorf("%s gives %v", name, x)
		}
	}
	check("LU", lapack.Solve(lapack.Column(x), a, b))
	var cholesky lapack.Cholesky[float64]
	must(t, cholesky.Factorize(a))
	check("Cholesky", cholesky.Solve(lapack.Column(x), b))
	_, err := lapack.LeastSquares(lapack.Column(x), fromRows([]float64{2, 1e-100}, []float64{1, 3e-100}), lapack.Column([]float64{3, 4}))
	check("LeastSquares", err)

	var qr lapack.QR[float64]
	shortest := make([]float64, 3)
	must(t, qr.Factorize(fromRows([]float64{1e-17, 1e-17, 0}, []float64{0, 1, 1})))
	if must(t, qr.Solve(lapack.Column(shortest), lapack.Column([]float64{3e-17, 3}))); math.Abs(shortest[0]-1)+math.Abs(shortest[1]-2) > 1e-14 {
		t.Errorf("a wide QR with a small row gives %v", shortest)
	}
}

func TestNotFiniteInputIsPlaced(t *testing.T) {
	inEachType(t, testNotFinite[float32], testNotFinite[float64], testNotFinite[complex64], testNotFinite[complex128])
}

func testNotFinite[T blas.Number](t *testing.T) {
	rng := newRand()
	bad := []T{scalar.Make[T](math.NaN(), 0), scalar.Make[T](math.Inf(1), 0), scalar.Make[T](math.Inf(-1), 1)}
	for _, shape := range [][2]int{{1, 1}, {2, 2}, {3, 3}, {9, 9}, {20, 20}, {2, 7}, {7, 2}, {5, 20}, {4100, 3}, byEffort([2]int{4, 4}, [2]int{200, 200}, [2]int{200, 200})} {
		m, n := shape[0], shape[1]
		for trial := range max(3, min(3*m*n, byEffort(9, 3000, 30_000)/max(m, n)/min(m, n)*3)) {
			// Zeros are the test of whether a NaN spreads.
			a := []blas.Matrix[T]{definite[T](rng, min(m, n)), narrow[T](rng, identity(min(m, n)), 0), blas.NewMatrix[T](m, n)}[trial%3]
			if m != n && trial%3 != 2 {
				a = random[T](rng, m, n)
			}
			i, j := rng.IntN(m), rng.IntN(n)
			a.Row(i)[j] = bad[rng.IntN(len(bad))]
			place, x, b := fmt.Sprintf("row %d, column %d", i, j), blas.NewMatrix[T](n, 1), random[T](rng, m, 1)
			checkError(t, new(lapack.QR[T]).Factorize(a), lapack.ErrNotFinite, place)
			checkError(t, new(lapack.PivotedQR[T]).Factorize(a), lapack.ErrNotFinite, place)
			_, err := lapack.LeastSquares(x, a, b)
			if checkError(t, err, lapack.ErrNotFinite, place); m == n {
				checkError(t, lapack.Solve(x, a, b), lapack.ErrNotFinite, place)
				cholesky := lapack.Cholesky[T]{Triangle: map[bool]blas.Uplo{true: blas.Upper, false: blas.Lower}[i < j]}
				checkError(t, cholesky.Factorize(a), lapack.ErrNotFinite, place)
			}
			if norm(widen(x, 0)) != 0 {
				t.Fatalf("a failure wrote X: %v", x.Data)
			}
		}
	}
	for _, f := range []squareFactors[T]{new(lapack.LU[T]), new(lapack.Cholesky[T]), new(lapack.QR[T])} {
		b := random[T](rng, 5, 2)
		b.Row(3)[1] = bad[0]
		before := clone(b)
		must(t, f.Factorize(definite[T](rng, 5)))
		if checkError(t, f.Solve(b, b), lapack.ErrNotFinite, "row 3, column 1"); !sameBits(b.Data, before.Data) {
			t.Error("a failure wrote B")
		}
	}
}

func TestEndsOfTheRange(t *testing.T) {
	var qr lapack.QR[float64]
	for _, size := range []float64{1e308, 1e-308, 5e-321} {
		must(t, qr.Factorize(lapack.Column([]float64{size, size / 10})))
		q, r, slack := qr.FullQ(), qr.R().Data[0], 1e-15+1e-323/size
		if math.Abs(r/size+math.Sqrt(1.01)) > slack || math.Abs(q.Data[2]+0.1/math.Sqrt(1.01)) > slack {
			t.Errorf("a column of size %v has Q = %v and R = %v", size, q.Data, r)
		}
		checkSmall[float64](t, "QᴴQ − I", minus(times(adjoint(widen(q, 0)), widen(q, 0)), identity(2)), 2, 1)
	}
	checkError(t, qr.Factorize(lapack.Column([]float64{1.5e308, 1.5e308})), lapack.ErrNotFinite, "overflow")

	x := lapack.Column(make([]float64, 2))
	must(t, lapack.Solve(x, fromRows([]float64{0x1p-1060, 0}, []float64{0x1p-1061, 1}), lapack.Column([]float64{0x1p-1059, 1})))
	if x.Data[0] != 2 || x.Data[1] != 1 {
		t.Errorf("with a subnormal pivot, x = %v", x.Data)
	}
	checkError(t, lapack.Solve(x, fromRows([]float64{1e-200, 0}, []float64{0, 1}), lapack.Column([]float64{1e200, 1})), lapack.ErrNotFinite, "overflows")
	checkError(t, lapack.Solve(x, fromRows([]float64{1e308, 1e308}, []float64{-1e308, 1e308}), lapack.Column([]float64{1, 1})), lapack.ErrNotFinite, "overflow")
}

func TestSubnormalMatrices(t *testing.T) {
	a := fill(blas.NewMatrix[float64](4, 4), func(i, j int) float64 { return float64((i%3+1)*(j+1)) * 0x1p-1040 })
	x, b := lapack.Column(make([]float64, 4)), lapack.Column([]float64{0x1p-1040, 0, 0, 0})
	if rank, err := lapack.LeastSquares(x, a, b); rank != 1 || err != nil || math.Abs(x.Data[3]*450/4-1) > 1e-9 {
		t.Errorf("a matrix of rank 1 gives %v, with rank %d: %v", x.Data, rank, err)
	}
	const least = 0x1p-1070
	tall, y := []float64{3 * least, least, 4 * least, 5 * least, 0, 6 * least}, []float64{2 * least, -least, -6 * least}
	if !impl.Dgels(blas.NoTrans, 3, 2, 1, tall, 2, y, 1, make([]float64, 4), 4) || math.Abs(y[0]-1)+math.Abs(y[1]+1) > 1e-14 || tall[0] != -5*least {
		t.Errorf("Dgels gives %v, and leaves %v", y, tall)
	}
}

func TestMistakesAreErrors(t *testing.T) {
	rng := newRand()
	square, tall, two, three := definite[float32](rng, 2), random[float32](rng, 3, 2), random[float32](rng, 2, 1), random[float32](rng, 3, 1)
	for _, f := range []squareFactors[float32]{new(lapack.LU[float32]), new(lapack.Cholesky[float32]), new(lapack.QR[float32])} {
		checkError(t, f.Solve(two, two), lapack.ErrNoFactors, "Factorize")
		checkError(t, f.Inverse(square), lapack.ErrNoFactors, "Factorize")
		if err, _ := panicOf(func() { f.Cond() }).(error); !errors.Is(err, lapack.ErrNoFactors) {
			t.Errorf("Cond without factors panics with %v", err)
		}
		must(t, f.Factorize(square))
		checkError(t, f.Solve(two, three), lapack.ErrShape, "B is 3×1")
		checkError(t, f.Solve(square, two), lapack.ErrShape, "X is 2×2")
		checkError(t, f.Solve(blas.Matrix[float32]{Rows: 2, Cols: 1, Stride: 1}, two), lapack.ErrShape, "only 0 elements")
		checkError(t, f.SolveTrans(0, two, two), lapack.ErrOption, "NoTrans")
		checkError(t, f.Inverse(tall), lapack.ErrShape, "dst is 3×2")
		checkError(t, f.Factorize(blas.Matrix[float32]{Rows: 2, Cols: 2, Data: square.Data}), lapack.ErrShape, "stride of 0")
		checkError(t, f.Factorize(blas.Matrix[float32]{Rows: -1, Cols: -1}), lapack.ErrShape, "-1×-1")
		checkError(t, f.Solve(two, two), lapack.ErrNoFactors, "failed")
	}
	checkError(t, lapack.Solve(two, tall, three), lapack.ErrShape, "must be square")
	checkError(t, new(lapack.Cholesky[float32]).Factorize(tall), lapack.ErrShape, "must be square")
	checkError(t, (&lapack.Cholesky[float32]{Triangle: 'A'}).Factorize(square), lapack.ErrOption, "Triangle")
	checkError(t, (&lapack.PivotedQR[float32]{Tolerance: math.NaN()}).Factorize(square), lapack.ErrOption, "Tolerance")
	_, err := lapack.LeastSquares(three, tall, three)
	checkError(t, err, lapack.ErrShape, "X is 3×1")
	var qr lapack.QR[float32]
	must(t, qr.Factorize(tall))
	checkError(t, qr.Inverse(square), lapack.ErrShape, "must be square")
	checkError(t, qr.ApplyQ(blas.Right, blas.NoTrans, tall), lapack.ErrShape, "Q is 3×3")
	checkError(t, qr.ApplyQ(0, blas.NoTrans, tall), lapack.ErrOption, "side")
}

func panicOf(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

func TestSolutionMayOverlapItsRightHandSide(t *testing.T) {
	rng := newRand()
	for _, f := range []squareFactors[float64]{new(lapack.LU[float64]), new(lapack.Cholesky[float64]), new(lapack.QR[float64])} {
		must(t, f.Factorize(definite[float64](rng, 9)))
		both, want := random[float64](rng, 10, 4), blas.NewMatrix[float64](9, 3)
		b, x := both.Slice(0, 9, 0, 3), both.Slice(1, 10, 1, 4)
		must(t, f.Solve(want, b))
		if must(t, f.Solve(x, b)); !sameBits(widen(x, 0).Data, widen(want, 0).Data) {
			t.Errorf("%T gives another result", f)
		}
	}
}

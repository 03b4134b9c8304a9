package solve_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/internal/tests/optest"
	"github.com/ballast/ballast/lapack"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/plan"
	"github.com/ballast/ballast/mmchain/solve"
)

func TestOtherBackends(t *testing.T) { backendtest.Others(t) }

type matrix = blas.Matrix[float64]

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t *testing.T, err, kind error, mention string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), mention) {
		t.Errorf("got %v, want %q mentioning %q", err, kind, mention)
	}
}

func product(tA, tB blas.Transpose, a, b matrix) matrix {
	c := blas.NewMatrix[float64](map[blas.Transpose]int{blas.NoTrans: a.Rows, blas.Trans: a.Cols}[tA], map[blas.Transpose]int{blas.NoTrans: b.Cols, blas.Trans: b.Rows}[tB])
	blas.Gemm(tA, tB, 1, a, b, 0, c)
	return c
}

// ridge returns the minimiser of ‖X·v − y‖² + λ‖v‖², by QR.
func ridge(x matrix, y []float64, lambda float64) []float64 {
	tall, v := blas.NewMatrix[float64](x.Rows+x.Cols, x.Cols), make([]float64, x.Cols)
	copy(tall.Data, x.Data)
	for j := range x.Cols {
		tall.Row(x.Rows + j)[j] = math.Sqrt(lambda)
	}
	optest.Must(lapack.LeastSquares(lapack.Column(v), tall, lapack.Column(append(slices.Clone(y), make([]float64, x.Cols)...))))
	return v
}

// ridgeByCG returns the solution, and the steps that it took.
func ridgeByCG[T blas.Float](t *testing.T, x matrix, y []float64, lambda T, isPlain bool) ([]T, int) {
	op, v, b := optest.Sparse[T](t, x), make([]T, x.Cols), make([]T, x.Cols)
	check(t, op.Xtu(t.Context(), b, optest.Convert[T](y)))
	a := solve.Normal(op, nil, lambda)
	if isPlain {
		a.Precondition = func(_ context.Context, dst, r []T) error {
			copy(dst, r)
			return nil
		}
	}
	report, err := solve.CG(t.Context(), v, a, b, solve.Options{})
	check(t, err)
	return v, report.Steps
}

func TestCGOnWideData(t *testing.T) {
	x, y := optest.Wide()
	want := ridge(x, y, 1)
	v, steps := ridgeByCG[float64](t, x, y, 1, false)
	_, plainSteps := ridgeByCG[float64](t, x, y, 1, true)
	if optest.Distance(v, want) > 1e-5*blas.Nrm2(want) || steps > plainSteps*5/4 {
		t.Errorf("off by %v in %d steps, where plain CG takes %d", optest.Distance(v, want), steps, plainSteps)
	}
}

func TestCGOnBadlyScaledColumns(t *testing.T) {
	for shape, most := range map[[2]int]int{{600, 40}: 40, {60, 200}: 300} {
		x := optest.Normal(1, shape[0], shape[1], 0.5)
		for i := range x.Data {
			x.Data[i] *= math.Pow(10, 6*float64(i%x.Cols)/float64(x.Cols)-3)
		}
		y := optest.Normal(2, x.Rows, 1, 1).Data
		v, steps := ridgeByCG[float64](t, x, y, 1e-3, false)
		fitted, want := product(blas.NoTrans, blas.NoTrans, x, lapack.Column(v)), product(blas.NoTrans, blas.NoTrans, x, lapack.Column(ridge(x, y, 1e-3)))
		if steps > most || optest.Distance(fitted.Data, want.Data) > 1e-4*blas.Nrm2(y) {
			t.Errorf("%v: off by %v in %d steps", shape, optest.Distance(fitted.Data, want.Data), steps)
		}
	}
}

// path returns the Laplacian of a path of n nodes, plus shift·I.
func path(n int, shift float64) matrix {
	a := blas.NewMatrix[float64](n, n)
	for i := range n {
		if a.Row(i)[i] += shift; i > 0 {
			a.Row(i)[i]++
			a.Row(i - 1)[i-1]++
			a.Row(i)[i-1], a.Row(i - 1)[i] = -1, -1
		}
	}
	return a
}

// eachForm gives a symmetric matrix in each way that a solver takes it.
func eachForm[T blas.Float](t *testing.T, a matrix, test func(t *testing.T, form solve.Symmetric[T])) {
	rounded := optest.ConvertMatrix[T](a)
	for name, form := range map[string]solve.Symmetric[T]{
		"Square": solve.Square(optest.Sparse[T](t, a)),
		"Sparse": solve.Sparse(sparse.FromDense(rounded)),
		"Func": solve.Func(a.Rows, func(_ context.Context, dst, v blas.Matrix[T]) error {
			blas.Gemm(blas.NoTrans, blas.NoTrans, 1, rounded, v, 0, dst)
			return nil
		}),
	} {
		t.Run(name, func(t *testing.T) { test(t, form) })
	}
}

func TestCGReportsTheTrueResidual(t *testing.T) {
	testCG[float64](t, 1e-10)
	testCG[float32](t, 1e-5)
}

func testCG[T blas.Float](t *testing.T, tolerance float64) {
	a, b := path(200, 0.25), optest.Convert[T](optest.Normal(1, 200, 1, 1).Data)
	eachForm(t, a, func(t *testing.T, form solve.Symmetric[T]) {
		x, told := make([]T, len(b)), 0
		report, err := solve.CG(t.Context(), x, form, b, solve.Options{Progress: func(solve.Report) { told++ }})
		residual := optest.Distance(b, product(blas.NoTrans, blas.NoTrans, a, lapack.Column(optest.Convert[float64](x))).Data) / blas.Nrm2(b)
		if err != nil || residual > tolerance || math.Abs(report.Residual/residual-1) > 0.1 || told != report.Steps {
			t.Errorf("got %+v and %v, told of %d steps, with a residual of %v", report, err, told, residual)
		}
		if again, err := solve.CG(t.Context(), x, form, b, solve.Options{}); err != nil || again.Steps != 0 {
			t.Errorf("from the solution: %+v, %v", again, err)
		}
		clear(x)
		_, err = solve.CG(t.Context(), x, form, b, solve.Options{MaxSteps: 3})
		expectError(t, err, solve.ErrNotConverged, "after 3 steps")
		_, err = solve.CG(t.Context(), x, form, b, solve.Options{Tolerance: 1e-20})
		expectError(t, err, solve.ErrNotConverged, "rounding")
	})
}

func TestLSMR(t *testing.T) {
	deficient := product(blas.NoTrans, blas.NoTrans, optest.Normal(1, 90, 5, 1), optest.Normal(2, 5, 30, 1))
	for name, x := range map[string]matrix{"tall": optest.Normal(3, 300, 40, 0.3), "wide": optest.Normal(4, 30, 90, 0.5), "deficient": deficient, "zero": blas.NewMatrix[float64](4, 3)} {
		for _, damping := range []float64{0, 0.5} {
			y := optest.Normal(5, x.Rows, 1, 1).Data
			want, v, narrow := ridge(x, y, damping*damping), slices.Repeat([]float64{math.NaN()}, x.Cols), make([]float32, x.Cols)
			report, err := solve.LSMR(t.Context(), v, optest.Sparse[float64](t, x), y, damping, solve.Options{})
			if err != nil || !(optest.Distance(v, want) <= 1e-8*blas.Nrm2(want)) || report.Residual > 1e-8 {
				t.Errorf("%s, damping %v: off by %v, with %+v and %v", name, damping, optest.Distance(v, want), report, err)
			}
			_, err = solve.LSMR(t.Context(), narrow, optest.Dense[float32](t, x), optest.Convert[float32](y), damping, solve.Options{})
			if err != nil || !(optest.Distance(narrow, want) <= 1e-3*blas.Nrm2(want)) {
				t.Errorf("%s in float32, damping %v: off by %v, with %v", name, damping, optest.Distance(narrow, want), err)
			}
		}
	}
}

func TestLSMRDoesNotSquareTheCondition(t *testing.T) {
	x, want := withSpectrum(1, 60, 6, []float64{1, 0.5, 1e-3, 1e-6, 1e-8, 1e-9}), optest.Normal(2, 6, 1, 1).Data
	y, v := product(blas.NoTrans, blas.NoTrans, x, lapack.Column(want)).Data, make([]float64, x.Cols)
	report, err := solve.LSMR(t.Context(), v, optest.Dense[float64](t, x), y, 0, solve.Options{Tolerance: 1e-14})
	if err != nil || optest.Distance(v, want) > 1e-5 {
		t.Errorf("off by %v, with %+v and %v", optest.Distance(v, want), report, err)
	}
}

func TestMistakes(t *testing.T) {
	x, ctx, none := optest.Normal(1, 4, 3, 1), t.Context(), solve.Options{}
	op, three, four := optest.Dense[float64](t, x), make([]float64, 3), []float64{1, 2, 3, 4}
	normal, ones := solve.Normal(op, nil, 1), []float64{1, 1, 1}
	failure := errors.New("from the product")
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	second := func(_ solve.Report, err error) error { return err }
	third := func(_ solve.Pairs[float64], _ solve.Report, err error) error { return err }
	svd := func(x *mmchain.Operator[float64], k int) error {
		_, _, err := solve.SVD(ctx, x, k, solve.SVDOptions{Center: true})
		return err
	}
	spoilt, wideSpoilt := optest.Normal(1, 4, 3, 1), optest.Normal(1, 4, 3000, 1)
	spoilt.Data[5], wideSpoilt.Data[5] = math.NaN(), math.Inf(1)
	for _, c := range []struct {
		err, kind error
		mention   string
	}{
		{second(solve.CG(ctx, three, solve.Symmetric[float64]{}, ones, none)), mmchain.ErrShape, "is zero"},
		{second(solve.CG(ctx, three, solve.Normal(nil, nil, 0.0), ones, none)), mmchain.ErrShape, "nil or zero"},
		{second(solve.CG(ctx, three, normal, four, none)), mmchain.ErrShape, "b has 4"},
		{second(solve.CG(ctx, ones, normal, ones, none)), mmchain.ErrOverlap, "right-hand side"},
		{second(solve.CG(ctx, three, normal, []float64{1, math.NaN(), 1}, none)), solve.ErrNotFinite, "b[1]"},
		{second(solve.CG(ctx, three, normal, ones, solve.Options{Tolerance: -1})), mmchain.ErrOption, "Tolerance"},
		{second(solve.CG(ctx, three, solve.Normal(op, nil, -100), ones, none)), solve.ErrNotPositiveDefinite, "step 1"},
		{second(solve.CG(ctx, three, solve.Square(op), ones, none)), mmchain.ErrShape, "must be square"},
		{second(solve.CG(cancelled, three, normal, ones, none)), context.Canceled, ""},
		{second(solve.CG(ctx, three, solve.Func(3, func(context.Context, matrix, matrix) error { return failure }), ones, none)), failure, ""},
		{second(solve.LSMR(ctx, three, op, ones, 0, none)), mmchain.ErrShape, "y has 3"},
		{second(solve.LSMR(ctx, three, op, four, -1, none)), mmchain.ErrOption, "damping"},
		{second(solve.LSMR(ctx, three, op, four, 0, solve.Options{MaxSteps: 1})), solve.ErrNotConverged, "1 steps"},
		{second(solve.LSMR(ctx, three, optest.Dense[float64](t, spoilt), four, 0, none)), solve.ErrNotFinite, "NaN"},
		{third(solve.Largest(ctx, normal, 4, none)), mmchain.ErrShape, "k is 4"},
		{third(solve.Largest(ctx, solve.Sparse(sparse.FromDense(optest.Normal(1, 50, 50, 0.2))), 2, none)), solve.ErrNotSymmetric, ""},
		{third(solve.Smallest(ctx, solve.Normal(optest.Dense[float64](t, spoilt), nil, 0), 1, none)), solve.ErrNotFinite, "NaN"},
		{svd(op, 4), mmchain.ErrShape, "3 singular values"},
		{svd(optest.Dense[float64](t, spoilt), 1), solve.ErrNotFinite, "NaN"},
		{svd(optest.Dense[float64](t, wideSpoilt), 1), solve.ErrNotFinite, "NaN"},
	} {
		expectError(t, c.err, c.kind, c.mention)
	}
}

func TestVectorsCountInThePlan(t *testing.T) {
	const rows, cols, k = 300, 20_000, 3
	op := optest.Sparse[float64](t, optest.Normal(1, rows, cols, 0.001), mmchain.MaxRightColumns(1))
	before := op.Plan().PeakBytes
	var during int64
	options := solve.SVDOptions{Options: solve.Options{Tolerance: 0.1, Progress: func(solve.Report) { during = op.Plan().PeakBytes }}}
	_, _, err := solve.SVD(t.Context(), op, k, options)
	if after := op.Plan(); err != nil || during < before+8*cols*64 || after.Problem.RightColumns != 1 || after.Problem.BytesPerColumn != 0 {
		t.Errorf("%v: %d bytes before, %d during, and after:\n%v", err, before, during, after)
	}
	check(t, op.Replan(t.Context(), mmchain.MemoryLimit(before+8*cols*8)))
	_, _, err = solve.SVD(t.Context(), op, k, options)
	expectError(t, err, plan.ErrNoFit, "least")
}

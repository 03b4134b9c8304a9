package solve_test

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/blas/sparse/libsvm"
	"github.com/ballast/ballast/blas/sparse/mtx"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/internal/tests/optest"
	"github.com/ballast/ballast/lapack"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/solve"
)

func orthonormal(seed uint64, rows, cols int) matrix {
	var qr lapack.QR[float64]
	if err := qr.Factorize(optest.Normal(seed, rows, cols, 1)); err != nil {
		panic(err)
	}
	return qr.Q()
}

// scaledBy returns m·diag(values).
func scaledBy(m matrix, values []float64) matrix {
	scaled := blas.NewMatrix[float64](m.Rows, m.Cols)
	for i := range m.Rows {
		for j, value := range values {
			scaled.Row(i)[j] = m.Row(i)[j] * value
		}
	}
	return scaled
}

func withSpectrum(seed uint64, rows, cols int, values []float64) matrix {
	return product(blas.NoTrans, blas.Trans, scaledBy(orthonormal(seed, rows, len(values)), values), orthonormal(seed+1, cols, len(values)))
}

func spectrum(n int, value func(i float64) float64) (values []float64) {
	for i := range n {
		values = append(values, value(float64(i)))
	}
	return values
}

// largestDifference returns that of any element.
func largestDifference(a, b matrix) (most float64) {
	for i := range a.Rows {
		for j := range a.Cols {
			most = max(most, math.Abs(a.Row(i)[j]-b.Row(i)[j]))
		}
	}
	return most
}

func notOrthonormal(q matrix) float64 {
	gram := product(blas.Trans, blas.NoTrans, q, q)
	for j := range q.Cols {
		gram.Row(j)[j]--
	}
	return largestDifference(gram, blas.NewMatrix[float64](q.Cols, q.Cols))
}

var spectra = map[string][]float64{
	"decaying":       spectrum(90, func(i float64) float64 { return 1 / (1 + i) }),
	"clustered":      spectrum(90, func(i float64) float64 { return 1/(1+math.Floor(i/5)) - 1e-7*i }),
	"repeated":       spectrum(90, func(i float64) float64 { return 1 / (1 + math.Floor(i/19)) }),
	"all equal":      spectrum(90, func(float64) float64 { return 3 }),
	"rank-deficient": {5, 4, 4, 1e-3},
	"graded":         spectrum(30, func(i float64) float64 { return math.Pow(10, -i/2) }),
	"huge":           spectrum(90, func(i float64) float64 { return 1e12 / (1 + i) }),
	"zero":           {0},
}

// standardise returns what SVD decomposes.
func standardise(x matrix, o solve.SVDOptions) matrix {
	a := blas.NewMatrix[float64](x.Rows, x.Cols)
	column := make([]float64, x.Rows)
	for j := range x.Cols {
		mean, scale := 0.0, 1.0
		for i := range column {
			column[i] = x.Row(i)[j]
			mean += column[i]
		}
		mean /= float64(x.Rows)
		if o.Scale && slices.Min(column) < slices.Max(column) {
			scale = optest.Distance(column, slices.Repeat([]float64{mean}, x.Rows)) / math.Sqrt(float64(x.Rows))
		}
		if !o.Center {
			mean = 0
		}
		for i, value := range column {
			a.Row(i)[j] = (value - mean) / scale
		}
	}
	return a
}

// checkSVD compares with a dense SVD: the values, and the subspace wherever a gap defines one.
func checkSVD[T blas.Float](t *testing.T, x matrix, op *mmchain.Operator[T], k int, o solve.SVDOptions) {
	t.Helper()
	tolerance := map[bool]float64{false: 1e-10, true: 2e-5}[scalar.IsSingle[T]()]
	a := standardise(optest.ConvertMatrix[float64](optest.ConvertMatrix[T](x)), o)
	var dense lapack.SVD[float64]
	check(t, dense.Factorize(a))
	got, report, err := solve.SVD(t.Context(), op, k, o)
	check(t, err)
	want, u, v := dense.Values(), optest.ConvertMatrix[float64](got.U), optest.ConvertMatrix[float64](got.V)
	allowed := tolerance * want[0]
	if off := largestDifference(lapack.Column(got.Values), lapack.Column(want)); !(off <= allowed) || !slices.IsSortedFunc(got.Values, func(a, b float64) int { return int(math.Copysign(1, b-a)) }) {
		t.Fatalf("values are off by %v, after %+v:\n%v\n%v", off, report, got.Values, want[:k])
	}
	rank := 0
	for rank < k && blas.Nrm2(product(blas.Trans, blas.NoTrans, u.Slice(0, u.Rows, rank, rank+1), u).Data) > 0 {
		rank++
	}
	left := largestDifference(product(blas.NoTrans, blas.NoTrans, a, v), scaledBy(u, got.Values))
	right := largestDifference(product(blas.Trans, blas.NoTrans, a, u), scaledBy(v, got.Values))
	if skew := max(notOrthonormal(v), notOrthonormal(u.Slice(0, u.Rows, 0, rank))); !(max(left, right) <= 2*allowed && skew <= 100*tolerance) || report.Residual > tolerance {
		t.Errorf("residuals %v and %v, orthonormal to %v, after %+v", left, right, skew, report)
	}
	if k < len(want) && want[k-1]-want[k] > 1e-3*want[0] {
		vh := dense.VH()
		if outside := blas.Nrm2(product(blas.NoTrans, blas.NoTrans, vh.Slice(k, vh.Rows, 0, vh.Cols), v).Data); outside > 2e3*tolerance {
			t.Errorf("%v of V is outside the subspace", outside)
		}
	}
}

// tallAndWide are for the Gram matrix and for the Lanczos method.
var tallAndWide = [][2]int{{150, 100}, {100, 2100}}

func TestSVDOfHardSpectra(t *testing.T) {
	for name, values := range spectra {
		for _, shape := range tallAndWide {
			if testing.Short() && shape[1] > 100 && name != "graded" {
				continue
			}
			t.Run(fmt.Sprint(name, shape), func(t *testing.T) {
				x := withSpectrum(7, shape[0], shape[1], values)
				checkSVD(t, x, optest.Dense[float64](t, x), 25, solve.SVDOptions{})
				checkSVD(t, x, optest.Dense[float32](t, x), 10, solve.SVDOptions{})
			})
		}
	}
}

func TestPCA(t *testing.T) {
	for _, shape := range [][2]int{{200, 30}, {40, 2100}, {5, 3}, {1, 4}} {
		x := optest.Normal(1, shape[0], shape[1], 0.3)
		for i := range x.Rows {
			x.Row(i)[0], x.Row(i)[1], x.Row(i)[2] = 7, 100+x.Row(i)[1], 1e3*x.Row(i)[2]
		}
		for _, o := range []solve.SVDOptions{{Center: true}, {Scale: true}, {Center: true, Scale: true}} {
			t.Run(fmt.Sprint(shape, o.Center, o.Scale), func(t *testing.T) {
				k := min(4, x.Rows, x.Cols)
				if x.Rows > 1 {
					checkSVD(t, x, optest.Sparse[float64](t, x), k, o)
					checkSVD(t, x, optest.Dense[float64](t, x, mmchain.Packed()), k, o)
				} else if got, _, err := solve.SVD(t.Context(), optest.Dense[float64](t, x), k, o); err != nil || o.Center && got.Values[0] > 1e-12 {
					t.Errorf("got %v and %v", got.Values, err)
				}
			})
		}
	}
}

func TestPCAFarFromTheOrigin(t *testing.T) {
	x := optest.Normal(1, 300, 20, 1)
	var dense lapack.SVD[float64]
	for i := range x.Data {
		x.Data[i] = math.Round(x.Data[i]*1024) / 1024
	}
	check(t, dense.Factorize(standardise(x, solve.SVDOptions{Center: true})))
	for i := range x.Data {
		x.Data[i] += 1e8
	}
	got, _, err := solve.SVD(t.Context(), optest.Dense[float64](t, x), 3, solve.SVDOptions{Center: true})
	if want := dense.Values()[:3]; err != nil || optest.Distance(got.Values, want) > 1e-6 {
		t.Errorf("got %v and %v, want %v", got.Values, err, want)
	}
}

// The columns are timestamps, a constant that no sum holds exactly, one that is nearly constant but for an absent entry, and noise.
func TestScaleFarFromTheOrigin(t *testing.T) {
	const rows = 1000
	near := optest.Normal(1, rows, 4, 1)
	far := blas.NewMatrix[float64](rows, 4)
	for i := range rows {
		row := near.Row(i)
		row[0], row[1], row[2] = math.Round(100*row[0]), 0, float64(min(i, 1))
		copy(far.Row(i), []float64{1.7e9 + row[0], 0.1, row[2], row[3]})
	}
	o := solve.SVDOptions{Center: true, Scale: true}
	want, _, err := solve.SVD(t.Context(), optest.Dense[float64](t, near), 3, o)
	check(t, err)
	for _, x := range []*mmchain.Operator[float64]{optest.Dense[float64](t, far), optest.Sparse[float64](t, far), optest.Sparse[float64](t, far, mmchain.Packed())} {
		got, _, err := solve.SVD(t.Context(), x, 3, o)
		if err != nil || optest.Distance(got.Scale, want.Scale) > 1e-12 || got.Scale[1] != 1 || optest.Distance(got.Values, want.Values) > 1e-6 {
			t.Errorf("got %v, scales %v and %v; want %v and %v", got.Values, got.Scale, err, want.Values, want.Scale)
		}
	}
}

// Several values each have more copies than a block has vectors.
func TestManyRepeatedValues(t *testing.T) {
	for _, c := range []struct{ copies, k int }{{10, 20}, {13, 30}, {27, 54}, {35, 70}} {
		values := spectrum(7*c.copies, func(i float64) float64 { return 7 - math.Floor(i/float64(c.copies)) })
		a := blas.NewMatrix[float64](len(values), len(values))
		for i, value := range values {
			a.Row(i)[i] = value
		}
		pairs, _, err := solve.Largest(t.Context(), solve.Sparse(sparse.FromDense(a)), c.k, solve.Options{})
		check(t, err)
		triplets, _, err := solve.SVD(t.Context(), optest.Sparse[float64](t, a), c.k, solve.SVDOptions{})
		if err != nil || max(optest.Distance(pairs.Values, values[:c.k]), optest.Distance(triplets.Values, values[:c.k])) > 1e-8 {
			t.Errorf("%+v: got %.3g and %.3g, %v", c, pairs.Values, triplets.Values, err)
		}
		if testing.Short() {
			break
		}
	}
}

func TestUnderflowIsAnError(t *testing.T) {
	underflows[float32](t, 1e-23)
	underflows[float64](t, 1e-170)
}

func underflows[T blas.Float](t *testing.T, factor float64) {
	for _, cols := range []int{5, 300} {
		plain, y := optest.Normal(1, 100, cols, 0.1), optest.Normal(2, 100, 1, 1).Data
		tiny, v := scaledBy(plain, slices.Repeat([]float64{factor}, cols)), make([]T, cols)
		x := optest.Sparse[T](t, tiny)
		var errs [4]error
		_, _, errs[0] = solve.SVD(t.Context(), x, 2, solve.SVDOptions{})
		_, _, errs[1] = solve.SVD(t.Context(), x, 2, solve.SVDOptions{Scale: true})
		_, errs[2] = solve.LSMR(t.Context(), v, x, optest.Convert[T](y), 0, solve.Options{})
		blas.Scal(factor, y)
		_, errs[3] = solve.LSMR(t.Context(), v, optest.Sparse[T](t, plain), optest.Convert[T](y), 0, solve.Options{})
		for i, err := range errs {
			if !errors.Is(err, solve.ErrNotFinite) {
				t.Errorf("call %d on %d columns of %T: got %v", i, cols, v, err)
			}
		}
	}
}

func TestSVDOfPublicFiles(t *testing.T) {
	folder := backendtest.SharedData(t)
	for _, path := range slices.Concat(optest.Must(filepath.Glob(folder+"/libsvm/*")), optest.Must(filepath.Glob(folder+"/mtx/*.mtx"))) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var x matrix
			if strings.HasSuffix(path, ".mtx") {
				x = optest.Must(mtx.ReadDenseFile[float64](path))
			} else {
				x = optest.Must(libsvm.ReadFile[float64](path)).X.ToDense()
			}
			if testing.Short() && len(x.Data) > 20_000 {
				t.Skip("the dense SVD is slow")
			}
			for _, o := range []solve.SVDOptions{{}, {Center: true, Scale: true}} {
				checkSVD(t, x, optest.Sparse[float64](t, x), min(12, x.Rows, x.Cols), o)
			}
		})
	}
}

func checkPairs[T blas.Float](t *testing.T, a matrix, form solve.Symmetric[T], k int) {
	t.Helper()
	var dense lapack.EigenSym[float64]
	check(t, dense.Factorize(a))
	want := dense.Values()
	tolerance := map[bool]float64{false: 1e-10, true: 2e-5}[scalar.IsSingle[T]()]
	allowed := tolerance * max(-want[0], want[len(want)-1])
	for _, find := range []func() (solve.Pairs[T], solve.Report, error){
		func() (solve.Pairs[T], solve.Report, error) {
			return solve.Smallest(t.Context(), form, k, solve.Options{})
		},
		func() (solve.Pairs[T], solve.Report, error) {
			return solve.Largest(t.Context(), form, k, solve.Options{})
		},
	} {
		got, report, err := find()
		check(t, err)
		v := optest.ConvertMatrix[float64](got.Vectors)
		off, residual := largestDifference(lapack.Column(got.Values), lapack.Column(want)), largestDifference(product(blas.NoTrans, blas.NoTrans, a, v), scaledBy(v, got.Values))
		if len(got.Values) != k || !(max(off, residual) <= allowed) || notOrthonormal(v) > tolerance || report.Residual > tolerance {
			t.Errorf("off by %v, residual %v, orthonormal to %v, after %+v:\n%v\n%v", off, residual, notOrthonormal(v), report, got.Values, want[:k])
		}
		slices.Reverse(want)
	}
}

func TestEigenpairsOfHardSpectra(t *testing.T) {
	for name, values := range spectra {
		if testing.Short() && name != "repeated" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			q := orthonormal(3, 160, len(values))
			a := product(blas.NoTrans, blas.Trans, scaledBy(q, values), q)
			for i := range a.Rows {
				for j := range i {
					a.Row(i)[j] = a.Row(j)[i]
				}
			}
			checkPairs(t, a, solve.Square(optest.Dense[float64](t, a)), 21)
			checkPairs(t, a, solve.Square(optest.Dense[float32](t, a)), 5)
		})
	}
}

// Each part of a graph gives its Laplacian a zero, and there are more of them than a block has vectors.
func TestEigenpairsOfAGraphInParts(t *testing.T) {
	const parts, size = 19, 7
	a := blas.NewMatrix[float64](parts*size, parts*size)
	for from := 0; from < a.Rows; from += size {
		blas.CopyMatrix(blas.NoTrans, path(size, 0), a.Slice(from, from+size, from, from+size))
	}
	eachForm(t, a, func(t *testing.T, form solve.Symmetric[float64]) { checkPairs(t, a, form, parts+2) })
}

func TestEveryCountOfSmallMatrices(t *testing.T) {
	for _, n := range []int{1, 2, 7, 9, 17} {
		x, w := optest.Normal(uint64(n), n+3, n, 1), optest.Normal(1, n+3, 1, 1).Data
		a := product(blas.Trans, blas.NoTrans, x, x)
		for i, weight := range w {
			blas.Ger(weight-1, x.Row(i), x.Row(i), a)
		}
		for k := 1; k <= n; k += 1 + n/4 {
			checkPairs(t, a, solve.Normal(optest.Dense[float64](t, x), w, 0), k)
			checkSVD(t, x, optest.Dense[float64](t, x), k, solve.SVDOptions{})
		}
	}
}

func TestACapLeavesTheBestSoFar(t *testing.T) {
	got, report, err := solve.Smallest(t.Context(), solve.Sparse(sparse.FromDense(path(500, 0))), 3, solve.Options{MaxSteps: 4})
	if expectError(t, err, solve.ErrNotConverged, "after 4 steps"); len(got.Values) != 3 || report.Residual < 1e-4 {
		t.Errorf("got %v after %+v", got.Values, report)
	}
}

func TestSameBitsFromDiskAndOnAnyThreads(t *testing.T) {
	x, y := optest.Normal(1, 500, 4200, 0.02), optest.Normal(2, 500, 1, 1).Data
	blas.Scal(5, x.Data[:2*x.Cols])
	var results [][]any
	optest.Everywhere(t, sparse.FromDense(x), func(op *mmchain.Operator[float64]) {
		triplets, _, err := solve.SVD(t.Context(), op, 2, solve.SVDOptions{Center: true})
		check(t, err)
		byLSMR, byCG := make([]float64, x.Cols), make([]float64, x.Cols)
		optest.Must(solve.LSMR(t.Context(), byLSMR, op, y, 1, solve.Options{}))
		optest.Must(solve.CG(t.Context(), byCG, solve.Normal(op, nil, 50), byLSMR, solve.Options{}))
		results = append(results, []any{triplets, byLSMR, byCG})
	})
	if !reflect.DeepEqual(results[0], results[1]) {
		t.Error("the results differ")
	}
}

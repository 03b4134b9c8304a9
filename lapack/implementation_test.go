package lapack_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/blas/blas64"
	gonumlapack "gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/lapack/testlapack"
	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/lapack"
)

var (
	impl  lapack.Implementation
	peer  gonum.Implementation
	norms = []gonumlapack.MatrixNorm{gonumlapack.MaxAbs, gonumlapack.MaxColumnSum, gonumlapack.MaxRowSum, gonumlapack.Frobenius}
)

func TestGonumsOwnTests(t *testing.T) {
	const (
		quick = iota
		moderate
		slow
	)
	for _, test := range []struct {
		name string
		cost int
		run  func(*testing.T)
	}{
		{"Dgetrf", moderate, func(t *testing.T) { testlapack.DgetrfTest(t, impl) }},
		{"Dgetrs", slow, func(t *testing.T) { testlapack.DgetrsTest(t, impl) }},
		{"Dgetri", moderate, func(t *testing.T) { testlapack.DgetriTest(t, impl) }},
		{"Dgesv", quick, func(t *testing.T) { testlapack.DgesvTest(t, impl) }},
		{"Dgecon", quick, func(t *testing.T) { testlapack.DgeconTest(t, impl) }},
		{"Dpotrf", moderate, func(t *testing.T) { testlapack.DpotrfTest(t, impl) }},
		{"Dpotrs", quick, func(t *testing.T) { testlapack.DpotrsTest(t, impl) }},
		{"Dpotri", moderate, func(t *testing.T) { testlapack.DpotriTest(t, impl) }},
		{"Dpocon", quick, func(t *testing.T) { testlapack.DpoconTest(t, impl) }},
		{"Dtrtri", moderate, func(t *testing.T) { testlapack.DtrtriTest(t, impl) }},
		{"Dtrtrs", quick, func(t *testing.T) { testlapack.DtrtrsTest(t, impl) }},
		{"Dtrcon", quick, func(t *testing.T) { testlapack.DtrconTest(t, impl) }},
		{"Dgeqrf", moderate, func(t *testing.T) { testlapack.DgeqrfTest(t, impl) }},
		{"Dgelqf", moderate, func(t *testing.T) { testlapack.DgelqfTest(t, impl) }},
		{"Dgeqp3", slow, func(t *testing.T) { testlapack.Dgeqp3Test(t, impl) }},
		{"Dorgqr", moderate, func(t *testing.T) { testlapack.DorgqrTest(t, impl) }},
		{"Dorglq", moderate, func(t *testing.T) { testlapack.DorglqTest(t, impl) }},
		{"Dormqr", slow, func(t *testing.T) { testlapack.DormqrTest(t, impl) }},
		{"Dormlq", slow, func(t *testing.T) { testlapack.DormlqTest(t, impl) }},
		{"Dgels", slow, func(t *testing.T) { testlapack.DgelsTest(t, impl) }},
		{"Dlange", quick, func(t *testing.T) { testlapack.DlangeTest(t, impl) }},
		{"Dlansy", quick, func(t *testing.T) { testlapack.DlansyTest(t, impl) }},
		{"Dlantr", quick, func(t *testing.T) { testlapack.DlantrTest(t, impl) }},
		{"Dpbtrf", slow, func(t *testing.T) { testlapack.DpbtrfTest(t, impl) }},
		{"Dtbtrs", quick, func(t *testing.T) { testlapack.DtbtrsTest(t, impl) }},
		{"Dpstrf", slow, func(t *testing.T) { testlapack.DpstrfTest(t, impl) }},
		{"Dgesvd", slow, func(t *testing.T) { testlapack.DgesvdTest(t, impl, 1e-13) }},
		{"Dgeev", slow, func(t *testing.T) { testlapack.DgeevTest(t, impl) }},
		{"Dsyev", moderate, func(t *testing.T) { testlapack.DsyevTest(t, impl) }},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.cost > byEffort(quick, moderate, slow) {
				t.Skip("too slow for this run; BALLAST_TEST_WIDE=1 without -short includes it")
			}
			t.Parallel()
			test.run(t)
		})
	}
}

func TestInstallReachesMat(t *testing.T) {
	if _, ok := blas64.Implementation().(blas.Implementation); !ok {
		t.Errorf("gonum's BLAS is %T", blas64.Implementation())
	}
	// gonum's own LAPACK gets both of these wrong.
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(mat.NewDense(2, 1, []float64{1e308, 1e307}))
	if qr.QTo(&q); !(math.Abs(mat.Norm(&q, 2)-math.Sqrt2) < 1e-15) {
		t.Errorf("Q = %v", q.RawMatrix().Data)
	}
	if new(mat.BandCholesky).Factorize(mat.NewSymBandDense(2, 1, []float64{4, 1, math.NaN(), 0})) {
		t.Error("a band with a NaN has a Cholesky factor")
	}
}

// checkAgainstGonum makes the same call on both implementations, each with its own copy of A, and compares what is left there.
func checkAgainstGonum(t *testing.T, name string, a blas.Matrix[float64], call func(l gonumlapack.Float64, a []float64)) blas.Matrix[float64] {
	t.Helper()
	got, want := clone(a), clone(a)
	call(peer, want.Data)
	call(impl, got.Data)
	checkPadding(t, got)
	difference := minus(widen(got, 0), widen(want, 0))
	checkSmall[float64](t, fmt.Sprintf("the difference in %s of %d×%d", name, a.Rows, a.Cols), difference, min(a.Rows, a.Cols),
		max(norm(widen(a, 0)), norm(widen(want, 0))))
	return got
}

// gonum's tests stop short of several panels, and of the route for very tall matrices.
func TestLargeShapesAgreeWithGonum(t *testing.T) {
	t.Parallel()
	rng := newRand()
	all := [][2]int{{1, 1}, {3, 20}, {20, 3}, {9, 17}, {8200, 1}, {8200, 5}}
	if !testing.Short() {
		all = append(all, [][2]int{{9000, 20}, {9000, 70}, {20, 9000}, {230, 420}, {420, 230}, {70_000, 3}}...)
	}
	for _, shape := range append(all, byEffort(nil, nil, [][2]int{{1700, 1650}, {900, 1000}, {100_000, 49}})...) {
		m, n := shape[0], shape[1]
		if backend.Current().Name == "netlib" && max(m, n) > 8000 {
			continue // gonum would run on the native BLAS, whose long sums are no reference. Our side is the same without it.
		}
		steps, work := min(m, n), make([]float64, 70*max(m, n)+5000)
		a, tau, pivots := random[float64](rng, m, n), make([]float64, steps), make([]int, steps)
		lda, lwork := a.Stride, len(work)
		for i := range steps { // which keeps the factors insensitive to rounding
			a.Row(rng.IntN(m))[i] += float64(steps)
			a.Row(i)[i] += float64(steps) / 2
		}
		checkAgainstGonum(t, "Dgetrf", a, func(l gonumlapack.Float64, a []float64) { l.Dgetrf(m, n, a, lda, pivots) })

		qr := checkAgainstGonum(t, "Dgeqrf", a, func(l gonumlapack.Float64, a []float64) { l.Dgeqrf(m, n, a, lda, tau, work, lwork) })
		checkAgainstGonum(t, "Dorgqr", qr, func(l gonumlapack.Float64, a []float64) { l.Dorgqr(m, steps, steps, a, lda, tau, work, lwork) })
		checkAgainstGonum(t, "Dormqr", a, func(l gonumlapack.Float64, c []float64) {
			l.Dormqr(blas.Left, blas.Trans, m, n, steps, qr.Data, lda, tau, c, lda, work, lwork)
		})
		checkReduced(t, a, qr, tau)

		flat := narrow[float64](rng, adjoint(widen(a, 0)), 0)
		lq := checkAgainstGonum(t, "Dgelqf", flat, func(l gonumlapack.Float64, a []float64) { l.Dgelqf(n, m, a, flat.Stride, tau, work, lwork) })
		checkAgainstGonum(t, "Dorglq", lq, func(l gonumlapack.Float64, a []float64) { l.Dorglq(steps, m, steps, a, flat.Stride, tau, work, lwork) })
		checkAgainstGonum(t, "Dormlq", flat, func(l gonumlapack.Float64, c []float64) {
			l.Dormlq(blas.Right, blas.Trans, n, m, steps, lq.Data, flat.Stride, tau, c, flat.Stride, work, lwork)
		})
	}
}

// checkReduced checks, with gonum's Dorm2r, that the reflectors in qr take A to the R in qr.
func checkReduced(t *testing.T, a, qr blas.Matrix[float64], tau []float64) {
	t.Helper()
	c := clone(a)
	peer.Dorm2r(blas.Left, blas.Trans, a.Rows, a.Cols, len(tau), qr.Data, qr.Stride, tau, c.Data, c.Stride, make([]float64, a.Cols))
	r := widen(qr, 0)
	for i := range r.Rows {
		clear(r.Row(i)[:min(i, r.Cols)])
	}
	checkSmall[float64](t, "QᵀA − R", minus(widen(c, 0), r), terms(a.Rows), norm(widen(a, 0)))
}

func TestTallDgeqrfTakesAnyMatrix(t *testing.T) {
	const m, n = 8300, 10
	rng, tau := newRand(), make([]float64, n)
	deficient, _ := ofRank[float64](rng, m, n, 4)
	top := blas.NewMatrix[float64](m, n)
	copy(top.Data, definite[float64](rng, 1).Data)
	all := []blas.Matrix[float64]{deficient, blas.NewMatrix[float64](m, n), top}
	for _, f := range families[float64](m) {
		all = append(all, generate[float64](rng, f, m, n))
	}
	for _, a := range append(all, generate[float64](rng, family{exponent: -900}, m, n), generate[float64](rng, family{condition: 1e15}, m, n)) {
		qr := clone(a)
		impl.Dgeqrf(m, n, qr.Data, qr.Stride, tau, make([]float64, n), n)
		checkReduced(t, a, qr, tau)
		peer.Dorg2r(m, n, n, qr.Data, qr.Stride, tau, make([]float64, n))
		checkSmall[float64](t, "QᵀQ − I", minus(times(adjoint(widen(qr, 0)), widen(qr, 0)), identity(n)), n, 1)
	}
}

func TestNormsAndEstimatesAgreeWithGonum(t *testing.T) {
	rng := newRand()
	check := func(name string, call func(gonumlapack.Float64) float64) {
		t.Helper()
		if got, want := call(impl), call(peer); !(math.Abs(got-want) <= 1e-9*want) && got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
			t.Errorf("%s is %v, and gonum's is %v", name, got, want)
		}
	}
	for _, n := range []int{1, 2, 7, 33, byEffort(3, 150, 150)} {
		work, iwork := make([]float64, 4*n+9), make([]int, n)
		for _, exponent := range []int{0, 900, -900} {
			m := []int{n, n + 3, max(n-3, 1)}[rng.IntN(3)]
			a, square := generate[float64](rng, family{exponent: exponent}, m, n), generateDefinite[float64](rng, family{condition: 1e4, exponent: exponent}, n)
			for _, half := range []blas.Uplo{blas.Upper, blas.Lower} {
				lu, cholesky, diag := generate[float64](rng, family{exponent: exponent}, n, n), clone(square), []blas.Diag{blas.Unit, blas.NonUnit}[rng.IntN(2)]
				size := impl.Dlange(gonumlapack.MaxColumnSum, n, n, lu.Data, lu.Stride, work)
				impl.Dgetrf(n, n, lu.Data, lu.Stride, iwork)
				impl.Dpotrf(half, n, cholesky.Data, cholesky.Stride)
				check("Dpocon", func(l gonumlapack.Float64) float64 {
					return l.Dpocon(half, n, cholesky.Data, cholesky.Stride, size, work, iwork)
				})
				for _, kind := range norms[1:3] {
					check("Dgecon", func(l gonumlapack.Float64) float64 { return l.Dgecon(kind, n, lu.Data, lu.Stride, size, work, iwork) })
					check("Dtrcon", func(l gonumlapack.Float64) float64 {
						return l.Dtrcon(kind, half, blas.NonUnit, n, square.Data, square.Stride, work, iwork)
					})
				}
				for _, kind := range norms {
					check("Dlange", func(l gonumlapack.Float64) float64 { return l.Dlange(kind, m, n, a.Data, a.Stride, work) })
					check("Dlansy", func(l gonumlapack.Float64) float64 { return l.Dlansy(kind, half, n, lu.Data, lu.Stride, work) })
					check("Dlantr", func(l gonumlapack.Float64) float64 { return l.Dlantr(kind, half, diag, m, n, a.Data, a.Stride, work) })
				}
			}
		}
	}
}

func TestNotFiniteInputFails(t *testing.T) {
	rng := newRand()
	for trial := range byEffort(30, 300, 300) {
		n, bad := []int{1, 2, 3, 9, 35}[trial%5], []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[trial%3]
		given := blas.NewMatrix[float64](n, n)
		blas.CopyMatrix(blas.NoTrans, []blas.Matrix[float64]{definite[float64](rng, n), narrow[float64](rng, identity(n), 0)}[trial%2], given)
		i, j := rng.IntN(n), rng.IntN(n)
		given.Row(i)[j], given.Row(j)[i] = bad, bad
		half, work, pivots := []blas.Uplo{blas.Upper, blas.Lower}[rng.IntN(2)], make([]float64, 100*n), make([]int, n)
		ones := func() []float64 { return slices.Repeat([]float64{1}, n*n) }
		band := func() []float64 {
			ab := make([]float64, n*n)
			for i := range n {
				if copy(ab[i*n:], given.Row(i)[i:]); half == blas.Lower {
					copy(ab[i*n+n-1-i:], given.Row(i)[:i+1])
				}
			}
			return ab
		}
		for name, succeeds := range map[string]func(a []float64) bool{
			"Dgetrf":      func(a []float64) bool { return impl.Dgetrf(n, n, a, n, pivots) },
			"wide Dgetrf": func(a []float64) bool { return impl.Dgetrf(1, n*n, a, n*n, pivots[:1]) },
			"tall Dgetrf": func(a []float64) bool { return impl.Dgetrf(n*n, 1, a, 1, pivots[:1]) },
			"Dgesv":       func(a []float64) bool { return impl.Dgesv(n, 1, a, n, pivots, ones(), 1) },
			"Dgetri":      func(a []float64) bool { return impl.Dgetri(n, a, n, make([]int, n), work, n) },
			"Dpotrf":      func(a []float64) bool { return impl.Dpotrf(half, n, a, n) },
			"Dpotri":      func(a []float64) bool { return impl.Dpotri(half, n, a, n) },
			"Dtrtri":      func(a []float64) bool { return impl.Dtrtri(half, blas.NonUnit, n, a, n) },
			"Dtrtrs":      func(a []float64) bool { return impl.Dtrtrs(half, blas.NoTrans, blas.NonUnit, n, 1, a, n, ones(), 1) },
			"Dpbtrf":      func([]float64) bool { return impl.Dpbtrf(half, n, n-1, band(), n) },
			"Dtbtrs": func([]float64) bool {
				return impl.Dtbtrs(half, blas.NoTrans, blas.NonUnit, n, n-1, 1, band(), n, ones(), 1)
			},
			"Dgels":      func(a []float64) bool { return impl.Dgels(blas.NoTrans, n, n, 1, a, n, ones(), 1, work, len(work)) },
			"wide Dgels": func(a []float64) bool { return impl.Dgels(blas.NoTrans, 1, n*n, 1, a, n*n, ones(), 1, work, len(work)) },
			"Dpstrf": func(a []float64) bool {
				_, ok := impl.Dpstrf(half, n, a, n, pivots, -1, work)
				return ok
			},
			"Dsyev": func(a []float64) bool {
				return impl.Dsyev(gonumlapack.EVNone, half, n, a, n, ones()[:n], work, len(work))
			},
			"Dgesvd": func(a []float64) bool {
				return impl.Dgesvd(gonumlapack.SVDNone, gonumlapack.SVDNone, n, n, a, n, ones()[:n], nil, 1, nil, 1, work, len(work))
			},
			"Dgeev": func(a []float64) bool {
				return impl.Dgeev(gonumlapack.LeftEVNone, gonumlapack.RightEVNone, n, a, n, ones()[:n], ones()[:n], nil, 1, nil, 1, work, len(work)) == 0
			},
			"Dggsvd3": func(a []float64) bool {
				const none = gonumlapack.GSVDNone
				_, _, ok := impl.Dggsvd3(none, none, none, n, n, n, a, n, ones(), n, ones()[:n], ones()[:n], nil, 1, nil, 1, nil, 1, work, len(work), pivots)
				return ok
			},
			// These have no way to fail, but must not hide the fault.
			"Dgeqp3": func(a []float64) bool {
				impl.Dgeqp3(n, n, a, n, slices.Repeat([]int{-1}, n), ones()[:n], work, len(work))
				return blas.Asum(a) <= math.MaxFloat64
			},
			"Dgecon": func(a []float64) bool { return impl.Dgecon(gonumlapack.MaxRowSum, n, a, n, bad*bad, work, pivots) > 0 },
			"Dtrcon": func(a []float64) bool {
				return impl.Dtrcon(gonumlapack.MaxRowSum, half, blas.NonUnit, n, a, n, work, pivots) > 0
			},
			"Dlansy": func(a []float64) bool { return impl.Dlansy(norms[rng.IntN(4)], half, n, a, n, work) <= math.MaxFloat64 },
		} {
			if succeeds(slices.Clone(given.Data)) {
				t.Errorf("%s of order %d succeeds with %v at (%d, %d)", name, n, bad, i, j)
			}
		}
	}
}

// randomArgument returns a value of a LAPACK argument's type. Most are plausible, so that a call has few mistakes.
func randomArgument(rng *rand.Rand, t reflect.Type) reflect.Value {
	pick := func(usual any, others ...any) reflect.Value {
		if rng.IntN(5) == 0 {
			usual = others[rng.IntN(len(others))]
		}
		return reflect.ValueOf(usual).Convert(t)
	}
	flag := func(letters string) reflect.Value {
		return pick(letters[rng.IntN(len(letters))], byte('?'), letters[0])
	}
	switch reflect.Zero(t).Interface().(type) {
	case int:
		return pick(2, -1, 0, 1, 3, 20)
	case float64:
		return pick(1.0, -1.0, 0.0)
	case []int:
		return pick([]int{1, 1}, []int{}, []int{0}, []int{2, 2, 2})
	case []float64:
		return pick(random[float64](rng, 1, []int{2, 20, 20}[rng.IntN(3)]).Data, []float64{}, []float64{1}, []float64{4, 1, 1})
	case blas.Uplo:
		return flag("UL")
	case blas.Diag:
		return flag("UN")
	case blas.Side:
		return flag("LR")
	case blas.Transpose:
		return flag("NTC")
	case gonumlapack.EVJob, gonumlapack.LeftEVJob, gonumlapack.RightEVJob:
		return flag("VN")
	case gonumlapack.SVDJob:
		return flag("ASNASNO")
	default:
		return flag("MOIF")
	}
}

func TestMistakesPanicAsInGonum(t *testing.T) {
	for _, name := range []string{
		"Dgetrf", "Dgetrs", "Dgesv", "Dgetri", "Dpotrf", "Dpotrs", "Dpotri", "Dtrtri", "Dtrtrs", "Dgeqrf", "Dgelqf", "Dgeqp3", "Dorgqr",
		"Dorglq", "Dormqr", "Dormlq", "Dgels", "Dlange", "Dlansy", "Dlantr", "Dgecon", "Dpocon", "Dtrcon", "Dsyev", "Dgesvd", "Dgeev",
	} {
		messages := map[any]bool{}
		for seed := range uint64(byEffort(200, 3000, 20_000)) {
			var arguments []reflect.Value
			call := func(l gonumlapack.Float64) any {
				method, rng := reflect.ValueOf(l).MethodByName(name), rand.New(rand.NewPCG(seed, 0))
				arguments = nil
				for in := range method.Type().Ins() {
					arguments = append(arguments, randomArgument(rng, in))
				}
				return panicOf(func() { method.Call(arguments) })
			}
			want, got := call(peer), call(impl)
			messages[fmt.Sprint(got)] = true
			if got != want && !isGonumsSlip(name, arguments, got, want) {
				t.Fatalf("%s%v panics with %v, and gonum's with %v", name, describe(arguments), got, want)
			}
		}
		if len(messages) < 4 {
			t.Errorf("%s had only these outcomes: %v", name, messages)
		}
	}
}

// isGonumsSlip knows where gonum has no check of its own, and so fails further in, if at all.
func isGonumsSlip(name string, arguments []reflect.Value, ours, gonums any) bool {
	switch name {
	case "Dgetrs", "Dgetri":
		return ours == "lapack: bad element of ipiv"
	case "Dormlq":
		return ours == "lapack: bad leading dimension of C"
	case "Dgels": // of an empty problem, whose B it calls A
		return slices.ContainsFunc(arguments[1:4], reflect.Value.IsZero) && gonums == "lapack: insufficient length of a"
	case "Dgesvd", "Dgeev": // they use slices before they check them, and even in a query for the workspace
		isShort := func(message any) bool { return strings.HasPrefix(fmt.Sprint(message), "lapack: insufficient") }
		_, isOutOfRange := gonums.(runtime.Error)
		isQuery := arguments[len(arguments)-1].Int() == -1
		return (isOutOfRange || name == "Dgeev" && isShort(gonums)) && (isShort(ours) || ours == nil && isQuery)
	}
	return false
}

func describe(arguments []reflect.Value) (all []string) {
	for _, argument := range arguments {
		if all = append(all, fmt.Sprint(argument)); argument.Kind() == reflect.Slice {
			all[len(all)-1] = fmt.Sprint("len=", argument.Len())
		}
	}
	return all
}

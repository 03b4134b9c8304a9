package lapack_test

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/lapack"
)

func generalOrders() []int {
	return append([]int{0, 1, 2, 3, 5, 8, 20, 67}, byEffort(nil, []int{4, 6, 33, 60, 61, 150}, []int{4, 6, 33, 60, 61, 150, 290, 450})...)
}

// checkSameValues pairs each value with the nearest of the others that is left.
func checkSameValues(t *testing.T, got, want []complex128, tolerance float64) {
	t.Helper()
	want = slices.Clone(want)
	for _, x := range got {
		nearest := slices.Index(want, slices.MinFunc(want, func(a, b complex128) int { return cmp.Compare(cmplx.Abs(a-x), cmplx.Abs(b-x)) }))
		if !(cmplx.Abs(want[nearest]-x) <= tolerance) {
			t.Fatalf("the nearest value to %v is %v", x, want[nearest])
		}
		want = slices.Delete(want, nearest, nearest+1)
	}
}

func TestSchur(t *testing.T) {
	inEachType(t, testSchur[float32], testSchur[float64], testSchur[complex64], testSchur[complex128])
}

func testSchur[T blas.Number](t *testing.T) {
	var schur lapack.Schur[T]
	eachSpectrum[T](t, generalOrders(), func(t *testing.T, rng *rand.Rand, b wide, exponent int) {
		n, given := b.Rows, narrow[T](rng, b, exponent)
		factorizeUnchanged(t, schur.Factorize, given)
		a, form, z, values := widen(given, exponent), widen(schur.Form(), exponent), widen(schur.Vectors(), 0), schur.Values()
		checkSmall[T](t, "Z·T·Zᴴ − A", minus(times(times(z, form), adjoint(z)), a), n, norm(a))
		checkSmall[T](t, "ZᴴZ − I", minus(times(adjoint(z), z), identity(n)), n, 1)
		for i := 0; i < n; i++ {
			want := at(form, i, i)
			if !scalar.IsComplex[T]() && imag(values[i]) > 0 {
				if want += cmplx.Sqrt(complex(real(at(form, i, i+1)*at(form, i+1, i)), 0)); at(form, i+1, i+1) != at(form, i, i) || values[i+1] != cmplx.Conj(values[i]) {
					t.Fatalf("the block at %d is not standard", i)
				}
				form.Row(i + 1)[i], values[i+1] = 0, shifted(at(form, i+1, i+1), exponent)
			}
			if got := shifted(values[i], -exponent); cmplx.Abs(got-want) > 1e-5*norm(a) {
				t.Fatalf("value %d is %v, but T has %v", i, got, want)
			}
		}
		checkTriangular(t, blas.Upper, form)
	})
}

func TestSchurBlockStaysStandardThroughUnderflow(t *testing.T) {
	a := blas.NewMatrix[float32](6, 6)
	a.Row(1)[4], a.Row(2)[0], a.Row(3)[5], a.Row(4)[2], a.Row(5)[1] = -5.4866574e-24, -2.2679475e-24, 4.0163062e-24, -4.5155566e-24, -1.449299e-23
	var schur lapack.Schur[float32]
	must(t, schur.Factorize(a))
	for i, form := 1, schur.Form(); i < a.Rows; i++ {
		if below, above := float64(form.Row(i)[i-1]), float64(form.Row(i - 1)[i]); below != 0 && !(below*above < 0) {
			t.Errorf("the block that ends at %d has %g and %g beside its diagonal", i, above, below)
		}
	}
}

// pairwiseSquares returns Σ |x|², with an error that grows only as the logarithm of the length.
func pairwiseSquares(x []complex128) float64 {
	if len(x) == 1 {
		return real(x[0])*real(x[0]) + imag(x[0])*imag(x[0])
	}
	return pairwiseSquares(x[:len(x)/2]) + pairwiseSquares(x[len(x)/2:])
}

func TestEigen(t *testing.T) {
	inEachType(t, testEigen[float32], testEigen[float64], testEigen[complex64], testEigen[complex128])
}

func testEigen[T blas.Number](t *testing.T) {
	var e lapack.Eigen[T]
	eachSpectrum[T](t, generalOrders(), func(t *testing.T, rng *rand.Rand, b wide, exponent int) {
		n, given := b.Rows, narrow[T](rng, b, exponent)
		e.ValuesOnly, e.Left = false, true
		factorizeUnchanged(t, e.Factorize, given)
		a, values, lambda := widen(given, exponent), e.Values(), identity(n)
		for i, value := range values {
			if lambda.Row(i)[i] = shifted(value, -exponent); i > 0 && real(value) < real(values[i-1]) {
				t.Fatalf("the values are %v", values)
			}
			if !scalar.IsComplex[T]() && imag(value) > 0 && values[i+1] != cmplx.Conj(value) {
				t.Fatalf("%v is followed by %v", value, values[i+1])
			}
		}
		v, u := e.Vectors(), e.LeftVectors()
		checkSmall[T](t, "A·V − V·Λ", minus(times(a, v), times(v, lambda)), n, norm(a)*norm(v))
		checkSmall[T](t, "Aᴴ·U − U·Λᴴ", minus(times(adjoint(a), u), times(u, adjoint(lambda))), n, norm(adjoint(a))*norm(u))
		for _, vectors := range []wide{v, u} {
			checkPhases(t, vectors)
			for j, rows := 0, adjoint(vectors); j < n; j++ {
				if length := math.Sqrt(pairwiseSquares(rows.Row(j))); !(math.Abs(length-1) < 10*scalar.Epsilon[T]()) {
					t.Fatalf("vector %d has length %v", j, length)
				}
			}
		}

		// The values of a defective matrix move by a root of the rounding error. Their sum and that of their squares do not.
		e.ValuesOnly = true
		must(t, e.Factorize(given))
		var sums [2]complex128
		squared := times(a, a)
		for i, value := range e.Values() {
			value = shifted(value, -exponent)
			sums[0], sums[1] = sums[0]+value-at(a, i, i), sums[1]+value*value-at(squared, i, i)
		}
		checkSmall[T](t, "Σλ − trace A", lapack.Column(sums[:1]), n, norm(a))
		checkSmall[T](t, "Σλ² − trace A²", lapack.Column(sums[1:]), n, norm(a)*norm(adjoint(a)))
		if strings.Contains(t.Name(), "/random/") || norm(minus(a, adjoint(a))) == 0 {
			checkSameValues(t, e.Values(), values, math.Ldexp(100*float64(n)*scalar.Epsilon[T]()*norm(a), exponent))
		}
	})
}

// Without balancing, the small elements would be lost beside the large ones.
func TestEigenBalances(t *testing.T) {
	rng, n := newRand(), 12
	plain, scales := random[float64](rng, n, n), spreads(rng, n, 200)
	var e lapack.Eigen[float64]
	must(t, e.Factorize(plain))
	want := e.Values()
	must(t, e.Factorize(fill(clone(plain), func(i, j int) float64 { return math.Ldexp(at(plain, i, j), scales[i]-scales[j]) })))
	checkSameValues(t, e.Values(), want, 1e-12)
}

// checkVectors checks the right and left vectors of the typed API, and the right ones of gonum's.
func checkVectors(t *testing.T, given blas.Matrix[float64]) {
	t.Helper()
	n, a := given.Rows, widen(given, 0)
	check := func(a, vectors wide, value func(i int) complex128) {
		lambda := identity(n)
		for i := range n {
			lambda.Row(i)[i] = value(i)
		}
		checkSmall[float64](t, fmt.Sprint("A·V − V·Λ of ", given.Data), minus(times(a, vectors), times(vectors, lambda)), n, norm(a)*norm(vectors))
	}
	ours := lapack.Eigen[float64]{Left: true}
	must(t, ours.Factorize(given))
	check(a, ours.Vectors(), func(i int) complex128 { return ours.Values()[i] })
	check(adjoint(a), ours.LeftVectors(), func(i int) complex128 { return cmplx.Conj(ours.Values()[i]) })

	var theirs mat.Eigen
	var v mat.CDense
	if !theirs.Factorize(mat.NewDense(n, n, given.Data), mat.EigenRight) {
		t.Fatalf("mat.Eigen fails on %v", given.Data)
	}
	theirs.VectorsTo(&v)
	check(a, fill(identity(n), v.At), func(i int) complex128 { return theirs.Values(nil)[i] })
}

func TestEigenOfAwkwardMatrices(t *testing.T) {
	t.Run("a large Jordan block", func(t *testing.T) {
		for x := 1.0; x < 1e70; x *= 1e8 {
			checkVectors(t, fromRows([]float64{0, x, 0}, []float64{0, 0, x}, []float64{0, 0, 0}))
		}
	})
	t.Run("graded rows, where a balance does harm", func(t *testing.T) {
		rng := newRand()
		for x := 1.0; x > 1e-60; x /= 10 {
			checkVectors(t, fromRows([]float64{0, x}, []float64{1, 1}))
			checkVectors(t, fill(blas.NewMatrix[float64](4, 4), func(i, _ int) float64 { return rng.NormFloat64() * math.Pow(x, float64(i)/3) }))
		}
	})
	t.Run("two rotations that barely touch", func(t *testing.T) {
		for e := 1e-16; e < 1e-11; e *= 1.01 {
			checkVectors(t, fromRows([]float64{0, 1, 0, e}, []float64{-1, 0, 0, 0}, []float64{0, e, 0, 1}, []float64{0, 0, -1, 0}))
		}
	})
	t.Run("a tiny middle", func(t *testing.T) {
		for n := 5; n < 25; n++ {
			a := blas.NewMatrix[float64](n, n)
			for i := range n - 1 {
				x := math.Pow(1e-300, 1-math.Abs(2*float64(i)/float64(n-2)-1))
				a.Row(i)[i+1], a.Row(i + 1)[i] = x, x
			}
			checkVectors(t, a)
		}
	})
}

// Each of these makes gonum 0.17 hang, panic or report NaN as a success.
func TestInputsThatBreakGonum(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	ones, lastColumn := []float64{1, 1, 1, 1, inf, 1, 1, 1, 1}, []float64{1, 0, nan, 0, 0, nan, 0, 0, nan}
	for _, data := range [][]float64{ones, lastColumn} {
		for _, kind := range []mat.SVDKind{mat.SVDNone, mat.SVDThin} {
			if new(mat.SVD).Factorize(mat.NewDense(3, 3, data), kind) {
				t.Errorf("mat.SVD of %v succeeds", data)
			}
			svd := lapack.SVD[float64]{ValuesOnly: kind == mat.SVDNone}
			checkError(t, svd.Factorize(blas.Matrix[float64]{Rows: 3, Cols: 3, Stride: 3, Data: data}), lapack.ErrNotFinite, "row")
		}
	}
	if new(mat.Eigen).Factorize(mat.NewDense(2, 2, []float64{nan, 5, 5, nan}), mat.EigenRight) {
		t.Error("mat.Eigen of NaN succeeds")
	}
	checkError(t, new(lapack.Eigen[float64]).Factorize(fromRows([]float64{nan, 5}, []float64{5, nan})), lapack.ErrNotFinite, "row 0, column 0")

	tiny := []float64{2e-130, 1e-130, 1e-130, 2e-130}
	for _, hasVectors := range []bool{false, true} {
		var theirs mat.EigenSym
		ours := lapack.EigenSym[float64]{ValuesOnly: !hasVectors}
		if must(t, ours.Factorize(fromRows(tiny[:2], tiny[2:]))); !theirs.Factorize(mat.NewSymDense(2, tiny), hasVectors) {
			t.Fatal("mat.EigenSym fails")
		}
		for _, values := range [][]float64{ours.Values(), theirs.Values(nil)} {
			if math.Abs(values[0]/1e-130-1)+math.Abs(values[1]/3e-130-1) > 1e-15 {
				t.Errorf("the values are %v", values)
			}
		}
	}
}

func TestSpectralErrors(t *testing.T) {
	rng := newRand()
	square, tall := definite[complex64](rng, 30), random[complex64](rng, 90, 4)
	square.Row(3)[20], tall.Row(80)[2] = complex(0, float32(math.Inf(1))), complex(float32(math.NaN()), 0)
	var symmetric lapack.EigenSym[complex64]
	var svd lapack.SVD[complex64]
	var general lapack.Eigen[complex64]
	for _, factorize := range []func(blas.Matrix[complex64]) error{symmetric.Factorize, general.Factorize, new(lapack.Schur[complex64]).Factorize} {
		checkError(t, factorize(square), lapack.ErrNotFinite, "row 3, column 20")
		checkError(t, factorize(tall), lapack.ErrShape, "must be square")
	}
	checkError(t, svd.Factorize(tall), lapack.ErrNotFinite, "row 80, column 2")
	checkError(t, svd.Solve(tall, tall), lapack.ErrNoFactors, "failed")
	checkError(t, (&lapack.SVD[complex64]{Tolerance: -1}).Factorize(square), lapack.ErrOption, "Tolerance")
	checkError(t, (&lapack.EigenSym[complex64]{Triangle: 1}).Factorize(square), lapack.ErrOption, "Triangle")

	huge := fromRows([]float64{1e308, 1e308}, []float64{1e308, 1e308})
	checkError(t, new(lapack.EigenSym[float64]).Factorize(huge), lapack.ErrNotFinite, "overflow")
	checkError(t, new(lapack.SVD[float64]).Factorize(huge), lapack.ErrNotFinite, "overflow")
	checkError(t, new(lapack.Eigen[float64]).Factorize(huge), lapack.ErrNotFinite, "overflow")

	small := definite[complex64](rng, 2)
	symmetric.ValuesOnly, svd.ValuesOnly = true, true
	must(t, cmp.Or(symmetric.Factorize(small), svd.Factorize(small), general.Factorize(small)))
	checkError(t, svd.PseudoInverse(small), lapack.ErrNoFactors, "not asked for")
	for _, call := range []func(){func() { symmetric.Vectors() }, func() { svd.U() }, func() { general.LeftVectors() }} {
		err, _ := panicOf(call).(error)
		checkError(t, err, lapack.ErrNoFactors, "not asked for")
	}
}

package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/ballast/ballast/bench/internal/cases"
	"github.com/ballast/ballast/bench/internal/must"
	"github.com/ballast/ballast/bench/internal/python"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/blas/sparse/libsvm"
	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/glm"
	"github.com/ballast/ballast/mmchain/solve"
)

// These run on Ballast's thread count, and Python's comes from the environment, so set both. Ballast's time includes building its
// operator. Each ratio is the peer's time over Ballast's, at the accuracy that the benchmark names.

// race times Ballast beside the Python call that setUp, which may try several, leaves in the variable peer as a name and a function.
func race(b *testing.B, py *python.Interpreter, ours func() (passes int), setUp string) {
	calls := []func(){func() { b.ReportMetric(float64(ours()), "passes") }}
	if py != nil {
		b.Log("the peer is", py.Run("peer = %s; print(peer[0], end='')", setUp))
		calls = append(calls, func() { py.Run("peer[1]()") })
	}
	times := fastest(1+*rounds, calls...)
	if b.ReportMetric(1e9*times[0], "ns/op"); py != nil {
		b.ReportMetric(times[1]/times[0], "peer/ballast")
	}
}

func sendDense(t *cases.Trial, x blas.Matrix[float64]) {
	python.Send(t.Python, "X", x.Data)
	t.Python.Run("X = X.reshape(-1, %d)", x.Cols)
}

func BenchmarkTruncatedSVD(b *testing.B) {
	const k, tolerance = 50, 1e-8
	py := startPython(b)
	x := cases.RandomCSR[float64](trial(b, cases.Peer{Python: py}), "X", cases.PowerLaw, 200_000, 50_000)
	ours := func() int {
		op := must.Get(mmchain.FromCSR(b.Context(), x, mmchain.Packed()))
		defer func() { must.Do(op.Close()) }()
		triplets, report, err := solve.SVD(b.Context(), op, k, solve.SVDOptions{Options: solve.Options{Tolerance: tolerance}})
		must.Do(err)
		python.Send(py, "values", triplets.Values)
		return report.Passes
	}
	ours()
	if race(b, py, ours, fmt.Sprintf("fastest_svds(X, %d, values, %g)", k, tolerance)); py != nil {
		b.ReportMetric(py.Number(fmt.Sprintf("arpack_passes(X, %d, %g)", k, tolerance)), "ARPACK-passes")
	}
}

// The columns' scales fall as 1/√j.
func BenchmarkPCA(b *testing.B) {
	const k, tolerance = 10, 1e-8
	py := startPython(b)
	t := trial(b, cases.Peer{Python: py})
	x := randomMatrix[float64](t, 1_000_000, 200)
	for i := range x.Data {
		x.Data[i] = 0.1 + x.Data[i]/math.Sqrt(float64(1+i%x.Cols))
	}
	sendDense(t, x)
	ours := func() int {
		op := must.Get(mmchain.FromDense(b.Context(), x))
		defer func() { must.Do(op.Close()) }()
		triplets, report, err := solve.SVD(b.Context(), op, k, solve.SVDOptions{Center: true, SkipU: true})
		must.Do(err)
		python.Send(py, "values", triplets.Values)
		return report.Passes
	}
	ours()
	race(b, py, ours, fmt.Sprintf("fastest_pca(X, %d, values, %g)", k, tolerance))
}

// The graph has weighted edges, and power-law degrees.
func BenchmarkGraphEigenpairs(b *testing.B) {
	const nodes, k, tolerance = 1_000_000, 10, 1e-8
	py := startPython(b)
	half := cases.RandomCSR[float64](trial(b, cases.Peer{Python: py}), "A", cases.PowerLaw, nodes, nodes)
	a := must.Get(sparse.Add(1, half, 1, half.Transposed()))
	py.Run("A = (A + A.T).tocsr()")
	race(b, py, func() int {
		_, report, err := solve.Largest(b.Context(), solve.Sparse(a), k, solve.Options{Tolerance: tolerance})
		must.Do(err)
		return report.Passes
	}, fmt.Sprintf("'eigsh', lambda: scipy.sparse.linalg.eigsh(A, %d, which='LA', tol=%g, rng=1)", k, tolerance))
}

// SciPy takes as many steps as Ballast, which gives the same iterate.
func BenchmarkLSMR(b *testing.B) {
	const damping = 1
	py := startPython(b)
	t := trial(b, cases.Peer{Python: py})
	x, y, v := cases.RandomCSR[float64](t, "X", cases.Uniform, 1_000_000, 100_000), cases.Random[float64](t, 1_000_000), make([]float64, 100_000)
	python.Send(py, "y", y)
	steps := 0
	ours := func() int {
		op := must.Get(mmchain.FromCSR(b.Context(), x))
		defer func() { must.Do(op.Close()) }()
		report := must.Get(solve.LSMR(b.Context(), v, op, y, damping, solve.Options{}))
		steps = report.Steps
		return report.Passes
	}
	ours()
	race(b, py, ours, fmt.Sprintf("'lsmr', lambda: scipy.sparse.linalg.lsmr(X, y, %d, atol=0, btol=0, maxiter=%d)", damping, steps))
}

// drawLabels draws each from the family, with the given score.
func drawLabels(family glm.Family, scores []float64) []float64 {
	random, y := rand.New(rand.NewPCG(1, 2)), make([]float64, len(scores))
	for i, z := range scores {
		if family == glm.Logistic && random.Float64()*(1+math.Exp(-z)) < 1 {
			y[i] = 1
		}
		for left := math.Exp(z/3) - random.ExpFloat64(); family == glm.Poisson && left > 0; left -= random.ExpFloat64() {
			y[i]++
		}
	}
	return y
}

// Both sides fit an intercept, with λ = 1, to nine digits of the objective.
func BenchmarkFit(b *testing.B) {
	const tolerance = 1e-9
	py := startPython(b)
	t := trial(b, cases.Peer{Python: py})
	run := func(b *testing.B, scores []float64, build func() (*mmchain.Operator[float64], error)) {
		blas.Scal(1.5*math.Sqrt(float64(len(scores)))/blas.Nrm2(scores), scores)
		for _, family := range []glm.Family{glm.Logistic, glm.Poisson} {
			b.Run(string(family), func(b *testing.B) {
				y := drawLabels(family, scores)
				python.Send(py, "y", y)
				fit := func(tolerance float64) glm.Report {
					op := must.Get(build())
					defer func() { must.Do(op.Close()) }()
					_, report, err := glm.Fit(b.Context(), op, y, family, glm.Options[float64]{Lambda: 1, Intercept: true, Tolerance: tolerance})
					must.Do(err)
					return report
				}
				race(b, py, func() int { return fit(tolerance).Passes }, fmt.Sprintf("fastest_glm(X, y, %q, %v, %g)", family, fit(0).Objective, tolerance))
			})
		}
	}
	b.Run("dense", func(b *testing.B) {
		x, scores := randomMatrix[float64](t, 1_000_000, 100), make([]float64, 1_000_000)
		sendDense(t, x)
		blas.Gemv(blas.NoTrans, 1, x, cases.Random[float64](t, x.Cols), 0, scores)
		run(b, scores, func() (*mmchain.Operator[float64], error) { return mmchain.FromDense(b.Context(), x) })
	})
	b.Run("sparse", func(b *testing.B) {
		x, scores := cases.RandomCSR[float64](t, "X", cases.Uniform, 5_000_000, 10_000), make([]float64, 5_000_000)
		sparse.Gemv(blas.NoTrans, 1, x, cases.Random[float64](t, 10_000), 0, scores)
		run(b, scores, func() (*mmchain.Operator[float64], error) { return mmchain.FromCSR(b.Context(), x) })
	})
}

// Each public file is fitted in each family, with an intercept and weights. Its labels, moved to start at 0, serve as counts too.
func TestCoefficientsAreScikitLearns(t *testing.T) {
	folder, py := backendtest.SharedData(t), python.Start()
	if py == nil {
		t.Skip("BALLAST_PYTHON names no interpreter")
	}
	defer py.Close()
	for _, path := range must.Get(filepath.Glob(folder + "/libsvm/*")) {
		data := must.Get(libsvm.ReadFile[float64](path))
		op, weights := must.Get(mmchain.FromCSR(t.Context(), data.X)), make([]float64, len(data.Labels))
		for i := range weights {
			data.Labels[i], weights[i] = max(data.Labels[i], 0), float64(1+i%3)
		}
		python.Send(py, "y", data.Labels)
		python.Send(py, "w", weights)
		py.Run("X = load(%q)[0].toarray()", path)
		for family, solver := range map[glm.Family]string{glm.Gaussian: "svd", glm.Logistic: "newton-cholesky", glm.Poisson: "newton-cholesky"} {
			m, _, err := glm.Fit(t.Context(), op, data.Labels, family, glm.Options[float64]{Lambda: 2, Intercept: true, Weights: weights})
			must.Do(err)
			python.Send(py, "ours", append(m.Coefficients.Data, m.Intercepts...))
			py.Run("m = glm(%q, %q, 1e-13, w.sum(), 2).fit(X, y, w); theirs = np.append(m.coef_.T, m.intercept_)", family, solver)
			off := py.Number("abs(ours - theirs).max() / abs(theirs).max()")
			if t.Logf("%s, %s: %.1e", filepath.Base(path), m.Family, off); !(off < 1e-5) {
				t.Error("the coefficients differ")
			}
		}
		must.Do(op.Close())
	}
}

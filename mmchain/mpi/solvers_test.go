//go:build mpi && cgo

package mpi_test

import (
	"math"
	"slices"
	"testing"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/tests/optest"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/glm"
	"github.com/ballast/ballast/mmchain/mpi"
	"github.com/ballast/ballast/mmchain/solve"
)

// allAnswers does not know whether x is spread. Its rows start at first, and y has the labels of all ranks.
func allAnswers(t *testing.T, x, square *mmchain.Operator[float64], first int, y []float64) map[string][]float64 {
	ctx, answers := t.Context(), map[string][]float64{}
	rows, cols := x.Dims()
	own := y[first:][:rows]
	answers["CG"], answers["LSMR"] = make([]float64, cols), make([]float64, cols)
	_, err := solve.CG(ctx, answers["CG"], solve.Normal(x, own, 1), slices.Repeat([]float64{1}, cols), solve.Options{})
	check(t, err)
	_, err = solve.LSMR(ctx, answers["LSMR"], x, own, 1, solve.Options{})
	check(t, err)
	triplets, _, err := solve.SVD(ctx, x, 1, solve.SVDOptions{Center: true, Scale: true})
	check(t, err)
	answers["SVD"], answers["U"] = append(triplets.Values, triplets.V.Data...), triplets.U.Data
	pairs, _, err := solve.Smallest(ctx, solve.Square(square), 2, solve.Options{})
	check(t, err)
	answers["Smallest"] = append(pairs.Values, pairs.Vectors.Data...)
	for _, family := range []glm.Family{glm.Gaussian, glm.Logistic, glm.Poisson} {
		model, _, err := glm.Fit(ctx, x, own, family, glm.Options[float64]{Lambda: 1, Intercept: true, Tolerance: 1e-14})
		check(t, err)
		score, err := model.Score(ctx, x, own)
		check(t, err)
		answers[string(family)] = slices.Concat(model.Coefficients.Data, model.Intercepts, model.Classes)
		answers[string(family)+" score"] = []float64{score.Objective, float64(score.Rows), float64(score.Correct)}
	}
	return answers
}

func TestSolversMatchOneProcess(t *testing.T) {
	if !inJobs(t, 1, 3) {
		return
	}
	if world.Rank() == 1 { // which on a CPU with AVX-512 mixes the backends, and elsewhere is the default or is missing
		_ = backend.Init(backend.Options{Name: "avx2"})
	}
	spread := func(x blas.Matrix[float64]) *mmchain.Operator[float64] {
		first, end := world.Share(x.Rows)
		return optest.Sparse[float64](t, rowsBetween(x, first, end), mpi.Across(world))
	}
	half, square := optest.Normal(2, 200, 200, 0.1), blas.NewMatrix[float64](200, 200)
	blas.CopyMatrix(blas.Trans, half, square)
	blas.Axpy(1, half.Data, square.Data)
	// Two rows leave a rank with none. Few columns take a Gram matrix, and many do not.
	for _, size := range []struct {
		rows, cols int
		share      float64
	}{{2, 5, 1}, {600, 13, 1}, {600, 400, 0.03}} {
		x, y := optest.Normal(1, size.rows, size.cols, size.share), make([]float64, size.rows)
		for i := range y { // each rank has another class
			y[i] = float64(1 + 3*i/size.rows)
			x.Row(i)[0] += 20 // which takes a second pass to scale
		}
		first, end := world.Share(size.rows)
		want := allAnswers(t, optest.Sparse[float64](t, x), optest.Sparse[float64](t, square), 0, y)
		want["U"] = want["U"][first:end]
		for name, got := range allAnswers(t, spread(x), spread(square), first, y) {
			if off := optest.Distance(got, want[name]); !(off <= 1e-6*blas.Nrm2(want[name])) {
				t.Errorf("%v: %s is off by %g on rank %d", size, name, off, world.Rank())
			}
		}
	}
}

func TestASolversMistakeReachesEveryRank(t *testing.T) {
	if !inJobs(t, 2) {
		return
	}
	x := optest.Dense[float64](t, optest.Normal(1, 2, 2, 1), mpi.Across(world))
	y := []float64{0, onRank(1, math.NaN(), 1)}
	_, _, err := glm.Fit(t.Context(), x, y, glm.Logistic, glm.Options[float64]{})
	expectFault(t, err, 1, glm.ErrNotFinite, "row 1")
	_, err = solve.LSMR(t.Context(), make([]float64, 2), x, y, 0, solve.Options{})
	expectFault(t, err, 1, solve.ErrNotFinite, "y[1]")
	_, _, err = solve.SVD(t.Context(), x, onRank(0, 5, 1), solve.SVDOptions{})
	expectFault(t, err, 0, mmchain.ErrShape, "k is 5")
}

package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/examples/internal/cli/clitest"
	"github.com/ballast/ballast/examples/internal/dataset"
	"github.com/ballast/ballast/mmchain/mpi"
)

func TestLogisticLossesAddUp(t *testing.T) {
	const n = 3000 // more terms of log 2 than a float64 could hold the product of
	for _, score := range []float64{0, -3, 0.5, 100} {
		got := logisticLosses(slices.Repeat([]float64{score}, n), make([]float64, n), slices.Repeat([]int32{1}, n))
		if want := n * math.Log1p(math.Exp(-score)); !clitest.Near(got, want, 1e-13) {
			t.Errorf("at %v: got %v, want %v", score, got, want)
		}
	}
}

func TestLossesAtExtremeScores(t *testing.T) {
	tiny := math.Exp(-100)
	// For class 1. Class 0 is its mirror image, and softmax on the scores (0, score) is the same function.
	for _, want := range []struct{ score, loss, slope, curvature float64 }{
		{0, math.Ln2, -0.5, 0.25},
		{100, tiny, -tiny, tiny},
		{-100, 100, -1, tiny},
		{1e6, 0, 0, 0},
		{-1e6, 1e6, -1, 0},
	} {
		for class, sign := range []float64{-1, 1} {
			scores, curvatures := []float64{sign * want.score}, []float64{0}
			loss := logisticLosses(scores, curvatures, []int32{int32(class)})
			slope, curvature := scores[0], curvatures[0]
			if !clitest.Near(loss, want.loss, 1e-14) || !clitest.Near(slope, sign*want.slope, 1e-14) || !clitest.Near(curvature, want.curvature, 1e-14) {
				t.Errorf("class %d: got %v, %v, %v; want %+v", class, loss, slope, curvature, want)
			}
		}
		scores := []float64{1000, 1000 + want.score}
		loss := softmaxLoss(scores, make([]float64, 2), 1)
		if !clitest.Near(loss, want.loss, 1e-14) || !clitest.Near(scores[0], -want.slope, 1e-14) || !clitest.Near(scores[1], want.slope, 1e-14) {
			t.Errorf("softmax: got %v with gradient %v, want %+v", loss, scores, want)
		}
	}
}

func TestDerivativesMatchFiniteDifferences(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for _, classes := range []int{2, 3, 7} {
		recipe := dataset.Recipe{Rows: 3000, Cols: 12, PerRow: 4, Classes: classes}
		x, labels, err := dataset.Generate[int32](t.Context(), dataset.Machine{World: new(mpi.World)}, recipe, needs(classes))
		must(err)
		m := newModel(x.Operator, labels, classes)
		weights, direction := make([]float64, m.size()), make([]float64, m.size())
		for i := range weights {
			weights[i], direction[i] = random.NormFloat64(), random.NormFloat64()
		}
		at := func(distance float64) (float64, []float64) {
			moved, gradient := slices.Clone(weights), make([]float64, m.size())
			blas.Axpy(distance, direction, moved)
			loss, err := m.loss(t.Context(), gradient, moved)
			must(err)
			return loss, gradient
		}

		const h = 1e-5
		lossAhead, gradientAhead := at(h)
		lossBehind, gradientBehind := at(-h)
		_, gradient := at(0)
		if got, want := blas.Dot(gradient, direction), (lossAhead-lossBehind)/(2*h); !clitest.Near(got, want, 1e-6) {
			t.Errorf("%d classes: slope %v, want %v", classes, got, want)
		}
		product := make([]float64, m.size())
		must(m.hessianTimes(t.Context(), product, direction))
		for i, got := range product {
			if want := (gradientAhead[i] - gradientBehind[i]) / (2 * h); !(math.Abs(got-want) <= 1e-6*blas.Nrm2(product)) {
				t.Errorf("%d classes: Hessian product %d is %v, want %v", classes, i, got, want)
			}
		}
		diagonal, mean := make([]float64, m.size()), 0.0
		must(m.hessianDiagonal(t.Context(), diagonal))
		for class := range m.width {
			clear(direction)
			direction[class] = 1
			must(m.hessianTimes(t.Context(), product, direction))
			mean += product[class] / float64(m.width)
		}
		if !clitest.Near(diagonal[m.width-1], mean, 1e-12) {
			t.Errorf("%d classes: the first feature's diagonal is %v, want %v", classes, diagonal[:m.width], mean)
		}
		must(x.Close())
	}
}

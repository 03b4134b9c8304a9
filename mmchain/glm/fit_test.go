package glm_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/internal/tests/optest"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/glm"
)

func TestOtherBackends(t *testing.T) { backendtest.Others(t) }

type (
	matrix  = blas.Matrix[float64]
	options = glm.Options[float64]
)

var families = []glm.Family{glm.Gaussian, glm.Logistic, glm.Multinomial, glm.Poisson}

func expectError(t *testing.T, err, kind error, mention string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), mention) {
		t.Errorf("got %v, want %q mentioning %q", err, kind, mention)
	}
}

// labelsFor returns labels that depend on the first columns of x, with noise.
func labelsFor(family glm.Family, x matrix) (y []float64) {
	random := rand.New(rand.NewPCG(9, 9))
	for i := range x.Rows {
		z := 0.3 + math.Tanh(x.Row(i)[0]-x.Row(i)[1]/2) + random.NormFloat64()
		y = append(y, map[glm.Family]float64{
			glm.Gaussian: 5 + z, glm.Logistic: 2 + math.Copysign(5, z), glm.Multinomial: 10 * math.Round(min(max(z, -1), 2)), glm.Poisson: math.Floor(math.Exp(z)),
		}[family])
	}
	return y
}

// byDefinition returns a model's objective, and its gradient with the intercepts' last.
func byDefinition[T blas.Float](m *glm.Model[T], x matrix, y []float64, o options) (objective float64, gradient matrix) {
	w := optest.ConvertMatrix[float64](m.Coefficients)
	gradient = blas.NewMatrix[float64](x.Cols+1, w.Cols)
	blas.Axpy(o.Lambda, w.Data, gradient.Data[:len(w.Data)])
	objective = o.Lambda / 2 * blas.Dot(w.Data, w.Data)
	for i := range x.Rows {
		z, weight, loss := optest.Convert[float64](m.Intercepts), 1.0, 0.0
		if blas.Gemv(blas.Trans, 1, w, x.Row(i), 1, z); o.Weights != nil {
			weight = o.Weights[i]
		}
		switch class := slices.Index(m.Classes, T(y[i])); m.Family {
		case glm.Gaussian:
			loss, z[0] = (z[0]-y[i])*(z[0]-y[i])/2, z[0]-y[i]
		case glm.Poisson:
			loss, z[0] = math.Exp(z[0])-y[i]-y[i]*(z[0]-math.Log(max(y[i], 1e-300))), math.Exp(z[0])-y[i]
		case glm.Logistic:
			loss, z[0] = math.Log1p(math.Exp(float64(1-2*class)*z[0])), 1/(1+math.Exp(-z[0]))-float64(class)
		case glm.Multinomial:
			own := z[class]
			for j := range z {
				z[j] = math.Exp(z[j])
			}
			loss = math.Log(blas.Asum(z)) - own
			blas.Scal(1/blas.Asum(z), z)
			z[class]--
		}
		objective += weight * loss
		blas.Ger(weight, append(slices.Clone(x.Row(i)), map[bool]float64{true: 1}[o.Intercept]), z, gradient)
	}
	return objective, gradient
}

// checkMinimum fits a model, and checks its gradient by the definition, relative to the lengths of X's columns.
func checkMinimum[T blas.Float](t *testing.T, op *mmchain.Operator[T], x matrix, y []float64, family glm.Family, o options, tolerance float64) glm.Report {
	t.Helper()
	m, report, err := glm.Fit(t.Context(), op, optest.Convert[T](y), family, glm.Options[T]{Lambda: o.Lambda, Intercept: o.Intercept, Weights: optest.Convert[T](o.Weights)})
	if err != nil {
		t.Fatalf("%v, after %+v", err, report)
	}
	objective, gradient := byDefinition(m, x, y, o)
	lengths := append(make([]float64, x.Cols), float64(x.Rows))
	for i, value := range x.Data {
		lengths[i%x.Cols] += value * value
	}
	worst := 0.0
	for i, value := range gradient.Data {
		worst = max(worst, value*value/(lengths[i/gradient.Cols]+o.Lambda+1e-300))
	}
	if !(worst <= tolerance*objective && math.Abs(report.Objective-objective) <= 100*tolerance*objective) {
		t.Errorf("the objective is %v, and could fall by %v, after %+v", objective, worst, report)
	}
	return report
}

func TestFitsReachTheMinimum(t *testing.T) {
	for name, x := range map[string]matrix{"few columns": optest.Normal(1, 400, 9, 1), "many": optest.Normal(2, 900, 300, 0.03), "wide": optest.Normal(3, 40, 300, 0.2)} {
		weights := optest.Normal(4, x.Rows, 1, 0.9).Data
		for i := range weights {
			weights[i] *= weights[i]
		}
		for _, family := range families {
			for i, o := range []options{{Lambda: 1}, {Lambda: 0.1, Intercept: true, Weights: weights}} {
				t.Run(fmt.Sprint(name, "/", family, i), func(t *testing.T) {
					y := labelsFor(family, x)
					checkMinimum(t, optest.Sparse[float64](t, x), x, y, family, o, 1e-11)
					if !testing.Short() {
						checkMinimum(t, optest.Dense[float32](t, x), x, y, family, o, 1e-7)
					}
				})
			}
		}
	}
}

// Columns that are constant, empty, repeated, one-hot, far from zero, and of any scale.
func TestAwkwardColumns(t *testing.T) {
	for _, cols := range []int{12, 260} {
		x := optest.Normal(1, 600, cols, 1)
		for i := range x.Rows {
			row := x.Row(i)
			row[2], row[3], row[4], row[5], row[6] = 3, 0, row[0], float64(i%2), float64(1-i%2)
			row[7], row[8], row[9] = 1e4+row[7], 1e7*row[8], 1e-7*row[9]
			clear(row[12:])
		}
		for _, family := range families {
			for _, lambda := range []float64{0, 1} {
				t.Run(fmt.Sprint(cols, family, lambda), func(t *testing.T) {
					checkMinimum(t, optest.Sparse[float64](t, x), x, labelsFor(family, x), family, options{Lambda: lambda, Intercept: true}, 1e-11)
				})
			}
		}
	}
}

// The Hessian of so many rows is sampled. The sample misses a rare column, and the labels are sorted.
func TestASampleThatMisleads(t *testing.T) {
	for _, family := range []glm.Family{glm.Logistic, glm.Poisson} {
		x := optest.Normal(1, 100_000, 3, 1)
		y := labelsFor(family, x)
		for i := range x.Rows {
			if x.Row(i)[2] = 0; i/50 == 100 {
				x.Row(i)[2] = 30
			}
		}
		slices.Sort(y[:x.Rows/2])
		if report := checkMinimum(t, optest.Dense[float64](t, x), x, y, family, options{Lambda: 1e-3, Intercept: true}, 1e-11); report.Passes > 50 {
			t.Errorf("%s took %+v", family, report)
		}
		if testing.Short() {
			break
		}
	}
}

// The sample misses a column whose values are so small that its gradient is, too.
func TestARareSmallColumn(t *testing.T) {
	x := optest.Normal(1, 100_000, 3, 1)
	y := labelsFor(glm.Logistic, x)
	for i := range x.Rows {
		if x.Row(i)[2] = 0; i >= x.Rows-50 {
			x.Row(i)[2], y[i] = 1e-7, map[bool]float64{true: 7, false: -3}[i%10 == 0]
		}
	}
	checkMinimum(t, optest.Dense[float64](t, x), x, y, glm.Logistic, options{Intercept: true}, 1e-11)
}

// Each factor's columns add up to the intercept's, so without a penalty the Gram matrix is singular.
func TestOneHotFactors(t *testing.T) {
	for seed := range uint64(map[bool]int{false: 40, true: 4}[testing.Short()]) {
		random := rand.New(rand.NewPCG(seed, 9))
		factors, levels := 2+random.IntN(8), 2+random.IntN(5)
		x, y := blas.NewMatrix[float64](2000, factors*levels), optest.Normal(seed, 2000, 1, 1).Data
		for i := range y {
			y[i] /= 10
			for factor := range factors {
				level := min(random.IntN(levels), random.IntN(levels))
				x.Row(i)[factor*levels+level], y[i] = 1, y[i]+float64(level)/3
			}
		}
		checkMinimum(t, optest.Sparse[float64](t, x), x, y, glm.Gaussian, options{Intercept: true}, 1e-11)
		checkMinimum(t, optest.Sparse[float32](t, x), x, y, glm.Gaussian, options{Intercept: true}, 1e-7)
	}
}

func TestASoftmaxDoesNotDrift(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes many rows")
	}
	x, y := optest.Normal(1, 200_000, 4, 1), make([]float64, 200_000)
	for i := range y {
		y[i] = float64(3 * i / len(y))
		x.Row(i)[0] += y[i]
	}
	checkMinimum(t, optest.Dense[float32](t, x), x, y, glm.Multinomial, options{Intercept: true}, 1e-7)
}

func TestLabelsFarFromZero(t *testing.T) {
	x := matrix{Rows: 3, Cols: 1, Stride: 1, Data: []float64{-1, 0, 1}}
	m, _, err := glm.Fit(t.Context(), optest.Dense[float32](t, x), []float32{1e7 - 2, 1e7, 1e7 + 2}, glm.Gaussian, glm.Options[float32]{Intercept: true})
	if err != nil || math.Abs(float64(m.Coefficients.Data[0]-2)) > 1e-4 {
		t.Errorf("got %+v and %v, want a slope of 2", m, err)
	}
}

func TestWhatFloat32CannotResolve(t *testing.T) {
	for _, c := range []struct {
		scale, offset float64
		want          error
		mention       string
	}{{1, 1e6, glm.ErrNotConverged, ""}, {1e-25, 0, glm.ErrNotFinite, "underflow"}} {
		x := optest.Normal(1, 2000, 3, 1)
		y := optest.Convert[float32](labelsFor(glm.Logistic, x))
		for i := range x.Rows {
			x.Row(i)[0] = c.offset + c.scale*x.Row(i)[0]
		}
		_, _, err := glm.Fit(t.Context(), optest.Dense[float32](t, x), y, glm.Logistic, glm.Options[float32]{Intercept: true})
		expectError(t, err, c.want, c.mention)
	}
	_, _, err := glm.Fit(t.Context(), optest.Dense[float64](t, optest.Normal(1, 2, 1, 1)), []float64{1e-170, 0}, glm.Gaussian, options{})
	expectError(t, err, glm.ErrNotFinite, "underflow")
}

func TestRidgeOnWideData(t *testing.T) {
	x, y := optest.Wide()
	if report := checkMinimum(t, optest.Sparse[float64](t, x), x, y, glm.Gaussian, options{Lambda: 1}, 1e-12); report.Passes > 150 {
		t.Errorf("got %+v", report)
	}
}

// The columns [A, A + δ·B] span what [A, B] do, so without a penalty both have one minimum.
func TestConvergedIsTrue(t *testing.T) {
	const half, tolerance = 5, 1e-13
	for _, cols := range []int{2 * half, 260} {
		for _, family := range families {
			plain := optest.Normal(1, 500, cols, 1)
			y := labelsFor(family, plain)
			for _, delta := range []float64{1e-2, 1e-5, 1e-7, 1e-9} {
				near := blas.NewMatrix[float64](plain.Rows, cols)
				for i := range near.Rows {
					clear(plain.Row(i)[2*half:])
					for j := range half {
						a := plain.Row(i)[j]
						near.Row(i)[j], near.Row(i)[half+j] = a, a+delta*plain.Row(i)[half+j]
						plain.Row(i)[half+j] = (near.Row(i)[half+j] - a) / delta // as it was rounded
					}
				}
				_, want, err := glm.Fit(t.Context(), optest.Sparse[float64](t, plain), y, family, options{Tolerance: tolerance})
				_, got, nearErr := glm.Fit(t.Context(), optest.Sparse[float64](t, near), y, family, options{Tolerance: tolerance})
				isRight, admits := math.Abs(got.Objective/want.Objective-1) <= 10*tolerance, errors.Is(nearErr, glm.ErrNotConverged) && delta < 1e-4
				if isHonest := isRight && nearErr == nil || admits; err != nil || !isHonest {
					t.Errorf("%s on %d columns, δ = %v: got %+v and %v, want %+v and %v", family, cols, delta, got, nearErr, want, err)
				}
			}
		}
	}
}

func TestAWeightRepeatsARow(t *testing.T) {
	x := optest.Normal(1, 60, 3, 1)
	for _, family := range families {
		y := labelsFor(family, x)
		weights := slices.Repeat([]float64{1}, x.Rows)
		weights[0], weights[x.Rows-1] = 2, 0
		y[x.Rows-1] = 77 // is not a class
		weighted, _, err := glm.Fit(t.Context(), optest.Dense[float64](t, x), y, family, options{Lambda: 1, Intercept: true, Weights: weights})
		twice := matrix{Rows: x.Rows, Cols: 3, Stride: 3, Data: slices.Concat(x.Data[:len(x.Data)-3], x.Row(0))}
		y[x.Rows-1] = y[0]
		want, _, _ := glm.Fit(t.Context(), optest.Dense[float64](t, twice), y, family, options{Lambda: 1, Intercept: true})
		if err != nil || !slices.Equal(weighted.Classes, want.Classes) || optest.Distance(weighted.Coefficients.Data, want.Coefficients.Data) > 1e-6 {
			t.Errorf("%s: got %+v and %v, want %+v", family, weighted, err, want)
		}
	}
}

func TestExactFits(t *testing.T) {
	x := matrix{Rows: 3, Cols: 1, Stride: 1, Data: []float64{0, 1, 2}}
	for family, y := range map[glm.Family][]float64{glm.Gaussian: {1, 3, 5}, glm.Poisson: {math.E, math.Exp(3), math.Exp(5)}} {
		m, report, err := glm.Fit(t.Context(), optest.Dense[float64](t, x), y, family, options{Intercept: true})
		if err != nil || optest.Distance(append(m.Intercepts, m.Coefficients.Data...), []float64{1, 2}) > 1e-9 {
			t.Errorf("%s: got %+v after %+v, and %v", family, m, report, err)
		}
	}
	m, _, err := glm.Fit(t.Context(), optest.Dense[float64](t, blas.NewMatrix[float64](3, 0)), []float64{1, 2, 6}, glm.Gaussian, options{Intercept: true})
	if err != nil || m.Intercepts[0] != 3 {
		t.Errorf("with no columns, got %+v and %v", m, err)
	}
}

func TestWhatCannotBeFitted(t *testing.T) {
	x, nan := optest.Dense[float64](t, matrix{Rows: 3, Cols: 1, Stride: 1, Data: []float64{-1, 1, 2}}), math.NaN()
	for _, c := range []struct {
		family  glm.Family
		y       []float64
		o       options
		kind    error
		mention string
	}{
		{glm.Logistic, []float64{0, 1, 1}, options{}, glm.ErrSeparable, "separable"},
		{glm.Multinomial, []float64{0, 1, 2}, options{Intercept: true}, glm.ErrSeparable, "separable"},
		{glm.Logistic, []float64{0, 0, 1}, options{MaxSteps: 1}, glm.ErrNotConverged, "1 steps"},
		{glm.Logistic, []float64{4, 4, 4}, options{}, glm.ErrLabels, "every row has label 4"},
		{glm.Logistic, []float64{4, 4, 5}, options{Weights: []float64{1, 1, 0}}, glm.ErrLabels, "every row has label 4"},
		{glm.Logistic, []float64{1, 2.5, 3}, options{}, glm.ErrLabels, "regression target"},
		{glm.Poisson, []float64{1, -1, 3}, options{}, glm.ErrLabels, "label of row 1"},
		{glm.Poisson, []float64{0, 0, 0}, options{Intercept: true}, glm.ErrLabels, "every count is 0"},
		{glm.Gaussian, []float64{1, 2, nan}, options{}, glm.ErrNotFinite, "label of row 2"},
		{glm.Gaussian, []float64{1, 2, 1e200}, options{}, glm.ErrNotFinite, "overflowed"},
		{glm.Gaussian, []float64{1, 2, 3}, options{Weights: []float64{1, -1, 1}}, glm.ErrLabels, "weight of row 1"},
		{glm.Logistic, []float64{1, 2, 3}, options{Weights: []float64{0, 0, 0}}, glm.ErrLabels, "none with any weight"},
		{glm.Gaussian, []float64{1, 2}, options{}, mmchain.ErrShape, "y has 2"},
		{glm.Gaussian, []float64{1, 2, 3}, options{Lambda: nan}, mmchain.ErrOption, "Lambda"},
		{"probit", []float64{1, 2, 3}, options{}, mmchain.ErrOption, "probit"},
	} {
		m, _, err := glm.Fit(t.Context(), x, c.y, c.family, c.o)
		if expectError(t, err, c.kind, c.mention); (m != nil) != errors.Is(err, glm.ErrNotConverged) {
			t.Errorf("%v came with the model %v", err, m)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err := glm.Fit(cancelled, x, []float64{1, 2, 3}, glm.Gaussian, options{})
	expectError(t, err, context.Canceled, "")
	for _, family := range families {
		_, _, err = glm.Fit(t.Context(), optest.Dense[float64](t, matrix{Rows: 2, Cols: 1, Stride: 1, Data: []float64{1, nan}}), []float64{0, 1}, family, options{})
		expectError(t, err, glm.ErrNotFinite, "NaN")
	}
}

func TestSameBitsFromDiskAndOnAnyThreads(t *testing.T) {
	for _, x := range []matrix{optest.Normal(1, 4000, 12, 0.7), optest.Normal(2, 3000, 300, 0.04)} {
		var results [2][]any
		turn := 0
		optest.Everywhere(t, sparse.FromDense(x), func(op *mmchain.Operator[float64]) {
			for _, family := range families[:len(families)-2*map[bool]int{true: 1}[testing.Short()]] {
				m, report, err := glm.Fit(t.Context(), op, labelsFor(family, x), family, options{Lambda: 10, Intercept: true})
				results[turn] = append(results[turn], optest.Must(m, err), report)
			}
			turn++
		})
		if !reflect.DeepEqual(results[0], results[1]) {
			t.Errorf("with %d columns, the results differ", x.Cols)
		}
	}
}

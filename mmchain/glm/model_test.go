package glm_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/tests/optest"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/glm"
)

func TestPredictionsAgree(t *testing.T) {
	x, ctx := optest.Normal(1, 200, 4, 0.8), t.Context()
	op := optest.Sparse[float64](t, x)
	for _, family := range families {
		y, predicted := labelsFor(family, x), make([]float64, x.Rows)
		m, report, err := glm.Fit(ctx, op, y, family, options{Lambda: 1, Intercept: true})
		if err != nil || m.Predict(ctx, predicted, op) != nil {
			t.Fatal(family, err)
		}
		probabilities, correct := blas.NewMatrix[float64](x.Rows, len(m.Classes)), int64(0)
		if err := m.Probabilities(ctx, probabilities, op); (err == nil) != (m.Classes != nil) {
			t.Fatalf("%s: %v", family, err)
		}
		for i, got := range predicted {
			want := blas.Dot(x.Row(i), m.Coefficients.Data[:x.Cols]) + m.Intercepts[0]
			if p := probabilities.Row(i); family == glm.Poisson {
				want = math.Exp(want)
			} else if m.Classes != nil {
				want = m.Classes[slices.Index(p, slices.Max(p))] * blas.Asum(p)
				correct += map[bool]int64{true: 1}[got == y[i]]
			}
			if one := optest.Must(m.PredictRow(nil, x.Row(i))); math.Abs(got-want) > 1e-12 || math.Abs(one-want) > 1e-12 {
				t.Fatalf("%s: row %d has %v, and by itself %v; want %v", family, i, got, one, want)
			}
		}
		if s := optest.Must(m.Score(ctx, op, y)); s.Rows != 200 || s.Correct != correct || math.Abs(s.Objective/report.Objective-1) > 1e-13 {
			t.Errorf("%s: got %+v, want %d correct and %v", family, s, correct, report.Objective)
		}
	}
}

func TestFilesAreExact(t *testing.T) {
	testFiles[float64](t)
	testFiles[float32](t)
}

func testFiles[T blas.Float](t *testing.T) {
	x, path := optest.Normal(1, 50, 3, 1), filepath.Join(t.TempDir(), "model.json")
	for _, family := range families {
		m, _, err := glm.Fit(t.Context(), optest.Dense[T](t, x), optest.Convert[T](labelsFor(family, x)), family, glm.Options[T]{Lambda: 0.1, Intercept: true})
		if err != nil || m.Save(path) != nil {
			t.Fatal(err)
		}
		if loaded := optest.Must(glm.Load[T](path)); !reflect.DeepEqual(loaded, m) {
			t.Errorf("got %+v, want %+v", loaded, m)
		}
	}
}

func TestVersion1(t *testing.T) {
	const path = "testdata/version1.json"
	want := &glm.Model[float32]{
		Family: glm.Multinomial, Lambda: 0.5, Classes: []float32{-1, 4, 9}, Intercepts: []float32{0.1, 0, -0.1},
		Coefficients: blas.Matrix[float32]{Rows: 2, Cols: 3, Stride: 3, Data: []float32{1, 0, -1, 0, 1e-40, 1.0 / 3}},
	}
	text := strings.TrimSpace(string(optest.Must(os.ReadFile(path))))
	if got := optest.Must(glm.Load[float32](path)); !reflect.DeepEqual(got, want) || string(optest.Must(json.Marshal(want))) != text {
		t.Errorf("got %+v", got)
	}
	resaved := filepath.Join(t.TempDir(), "model.json")
	if err := os.WriteFile(resaved, []byte("\ufeff"+strings.ReplaceAll(text, ",", ",\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	if wide := optest.Must(glm.Load[float64](resaved)); wide.Intercepts[0] != float64(float32(0.1)) {
		t.Errorf("got %+v", wide)
	}
	for mention, change := range map[string][2]string{
		"version is 2":     {`"version":1`, `"version":2`},
		"format is":        {"ballast-glm", "other"},
		"cannot be read":   {"float32", "float64"},
		"probit":           {"multinomial", "probit"},
		"do not ascend":    {"[-1,4,9]", "[4,-1,9]"},
		"2 intercepts":     {"[0.1,0,-0.1]", "[0,0]"},
		"differ in length": {"[1,0]", "[1]"},
		"null":             {"[1,0]", "[1,null]"},
		"end of JSON":      {"]]}", ""},
	} {
		kept := *want
		expectError(t, kept.UnmarshalJSON([]byte(strings.Replace(text, change[0], change[1], 1))), glm.ErrModel, mention)
		if !reflect.DeepEqual(&kept, want) {
			t.Errorf("%s left %+v", mention, kept)
		}
	}
}

func TestModelMistakes(t *testing.T) {
	m, ctx := optest.Must(glm.Load[float64]("testdata/version1.json")), t.Context()
	x := optest.Dense[float64](t, optest.Normal(1, 1, 2, 1))
	expectError(t, m.Predict(ctx, nil, x), mmchain.ErrShape, "dst has 0")
	expectError(t, m.Predict(ctx, []float64{0}, optest.Dense[float64](t, optest.Normal(1, 1, 3, 1))), mmchain.ErrShape, "model is for 2")
	expectError(t, new(glm.Model[float64]).Predict(ctx, nil, x), glm.ErrModel, "family")
	expectError(t, (*glm.Model[float64])(nil).Save("absent"), glm.ErrModel, "nil")
	_, err := m.PredictRow([]int32{2}, []float64{1})
	expectError(t, err, mmchain.ErrShape, "column 2")
	_, err = m.PredictRow([]int32{1}, []float64{math.Inf(1)})
	expectError(t, err, glm.ErrNotFinite, "infinity")
	if s := optest.Must(m.Score(ctx, x, []float64{5})); s.Correct != 0 || !math.IsInf(s.Loss, 1) {
		t.Errorf("an unknown label has %+v", s)
	}
}

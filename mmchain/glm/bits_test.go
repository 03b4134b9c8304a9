package glm_test

import (
	"fmt"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/tests/golden"
	"github.com/ballast/ballast/internal/tests/optest"
	"github.com/ballast/ballast/mmchain/glm"
)

func TestBitsAreTheSameOnEveryCPU(t *testing.T) {
	golden.Check(t, "glm", func(s *golden.Section) {
		hashFits[float64](t, s, 300, 11, 1)
		hashFits[float32](t, s, 200, 270, 0.03)
	})
}

// The first has so many rows that its Hessian is sampled.
func TestLargeBitsAreTheSameOnEveryCPU(t *testing.T) {
	golden.CheckLarge(t, "glm", func(s *golden.Section) {
		hashFits[float32](t, s, 91_000, 3, 1)
		hashFits[float64](t, s, 2000, 400, 0.02)
	})
}

func hashFits[T blas.Float](t *testing.T, s *golden.Section, rows, cols int, share float64) {
	data, noise := optest.Uniform(1, rows, cols, share), optest.Uniform(2, rows, 1, 1).Data
	x := optest.Sparse[T](t, data)
	if share == 1 {
		x = optest.Dense[T](t, data)
	}
	for _, family := range families {
		y, predicted := make([]T, rows), make([]T, rows)
		for i := range y {
			if y[i] = T(int(2 * (data.Row(i)[0] + noise[i] + 1))); family == glm.Logistic {
				y[i] = T(int(y[i] / 2))
			}
		}
		m, report, err := glm.Fit(t.Context(), x, y, family, glm.Options[T]{Lambda: 1, Intercept: true})
		if err != nil || m.Predict(t.Context(), predicted, x) != nil {
			t.Fatal(family, err)
		}
		golden.Numbers(s, fmt.Sprintf("%T %d×%d %s", T(0), rows, cols, family), m.Coefficients.Data, m.Intercepts, predicted, []T{T(report.Objective)})
	}
}

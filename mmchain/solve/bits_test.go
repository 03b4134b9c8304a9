package solve_test

import (
	"fmt"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/tests/golden"
	"github.com/ballast/ballast/internal/tests/optest"
	"github.com/ballast/ballast/mmchain/solve"
)

func TestBitsAreTheSameOnEveryCPU(t *testing.T) {
	golden.Check(t, "solve", func(s *golden.Section) {
		hashSolvers[float64](t, s, 150, 21, 1)
		hashSolvers[float32](t, s, 60, 130, 0.1)
	})
}

func TestLargeBitsAreTheSameOnEveryCPU(t *testing.T) {
	golden.CheckLarge(t, "solve", func(s *golden.Section) {
		hashSolvers[float32](t, s, 3000, 70, 1)
		hashSolvers[float64](t, s, 300, 2500, 0.01)
	})
}

func hashSolvers[T blas.Float](t *testing.T, s *golden.Section, rows, cols int, share float64) {
	data, y := optest.Uniform(1, rows, cols, share), optest.Convert[T](optest.Uniform(2, rows, 1, 1).Data)
	ctx, x, name := t.Context(), optest.Sparse[T](t, data), fmt.Sprintf("%T %d×%d ", T(0), rows, cols)
	if share == 1 {
		x = optest.Dense[T](t, data)
	}
	v, w := make([]T, cols), make([]T, cols)
	optest.Must(solve.LSMR(ctx, v, x, y, 0.5, solve.Options{}))
	optest.Must(solve.CG(ctx, w, solve.Normal(x, nil, 1), v, solve.Options{}))
	golden.Numbers(s, name+"LSMR and CG", v, w)
	triplets, _, err := solve.SVD(ctx, x, 3, solve.SVDOptions{Center: true, Scale: true})
	check(t, err)
	pairs, _, err := solve.Largest(ctx, solve.Normal(x, nil, 0), 3, solve.Options{})
	check(t, err)
	golden.Numbers(s, name+"values", triplets.Values, pairs.Values)
	golden.Numbers(s, name+"vectors", triplets.U.Data, triplets.V.Data, pairs.Vectors.Data)
}

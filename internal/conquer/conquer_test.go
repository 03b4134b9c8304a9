package conquer_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ballast/ballast/internal/conquer"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/registry"
)

// Two clusters put roots far closer to their own poles than to the next ones.
func TestClusteredSingularValuesKeepFullAccuracy(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	tiny := func() float64 { return math.Pow(10, -16*rng.Float64()) }
	for trial := range 2000 {
		n := 2 + rng.IntN(45)
		d, e := make([]float64, n), make([]float64, n)
		for i := range n {
			d[i], e[i] = float64(1+rng.IntN(2))+tiny(), tiny()
		}
		p := conquer.Problem[float64]{
			Diagonal: slices.Clone(d), Beside: slices.Clone(e[:n-1]), IsBidiagonal: true,
			Left: factor.BlockOf(make([]float64, n*n), n), Right: factor.BlockOf(make([]float64, n*n), n),
		}
		if !p.Solve(registry.Sparing(), make([]int, n)) {
			t.Fatalf("trial %d did not converge", trial)
		}
		for j, value := range p.Diagonal {
			v := append(slices.Clone(p.Right.Row(j, n)), 0)
			for i := range n {
				if residual := d[i]*v[i] + e[i]*v[i+1] - value*p.Left.At(j, i); !(math.Abs(residual) < 2e-14) {
					t.Fatalf("trial %d: element %d of B·v − σ·u is %g for vector %d of %d", trial, i, residual, j, n)
				}
			}
		}
	}
}

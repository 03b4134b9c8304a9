package glm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestExpAndLogAreWithinAFewUlps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	expect := func(name string, x, got, want float64) {
		if !(math.Abs(got-want) <= 3*0x1p-52*math.Abs(want)) {
			t.Fatalf("%s(%v) = %v, want %v", name, x, got, want)
		}
	}
	for range 20_000 {
		x := math.Ldexp(1416*random.Float64()-708, -random.IntN(12))
		power := []float64{x}
		exponentiate(power)
		expect("exp", x, power[0], math.Exp(x))
		expect("log", power[0], log(power[0]), math.Log(power[0]))
		expect("log1p", power[0], log1p(power[0]), math.Log1p(power[0]))
	}
	expect("log", 0x1p-1070, log(0x1p-1070), -1070*math.Ln2)
	ends := []float64{math.Inf(-1), -800, 0, 800, math.Inf(1), math.NaN()}
	if exponentiate(ends); !slices.Equal(ends[:5], []float64{0, 0, 1, math.Inf(1), math.Inf(1)}) || !math.IsNaN(ends[5]) {
		t.Errorf("got %v", ends)
	}
}

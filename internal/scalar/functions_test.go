package scalar

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestHypotAndLogAgreeWithMath(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	check := func(name string, got, want float64) {
		if got != want && !(math.Abs(got-want) <= 0x1p-51*math.Abs(want)) {
			t.Fatalf("%s is %v, want %v", name, got, want)
		}
	}
	for range 20_000 {
		exponent := rng.IntN(2000) - 1000
		x, y := math.Ldexp(rng.NormFloat64(), exponent), math.Ldexp(rng.NormFloat64(), exponent-rng.IntN(40))
		check("Hypot", Hypot(x, y), math.Hypot(x, y))
		check("LogScaled", LogScaled(math.Abs(x), 0), math.Log(math.Abs(x)))
		near := 1 + math.Ldexp(rng.Float64()-0.5, -rng.IntN(50))
		check("LogScaled near 1", LogScaled(near/8, 3), math.Log(near))
	}
	check("Hypot of 0", Hypot(0, 0), 0)
	check("Hypot of an infinity", Hypot(1, math.Inf(-1)), math.Inf(1))
	if !math.IsNaN(Hypot(math.Inf(1), math.NaN())) {
		t.Error("Hypot hides a NaN")
	}
}

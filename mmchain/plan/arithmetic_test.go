package plan

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestExpm1IsWithinAFewUlps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	inputs := []float64{0, -math.SmallestNonzeroFloat64, -0.5, math.Nextafter(-0.5, -1), -1, -40, -41, -math.MaxFloat64, math.Inf(-1)}
	for range 20_000 {
		inputs = append(inputs, -45*random.Float64(), -math.Ldexp(random.Float64(), 2-random.IntN(70)))
	}
	for _, x := range inputs {
		got, want := expm1(x), math.Expm1(x)
		if ulp := want - math.Nextafter(want, -2); !(math.Abs(got-want) <= 4*ulp) || got < -1 {
			t.Fatalf("expm1(%v) = %v, want %v", x, got, want)
		}
	}
}

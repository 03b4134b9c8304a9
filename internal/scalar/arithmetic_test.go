package scalar

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"
)

// (1 + ε)(1 − ε) = 1 − ε² rounds to 1, so only a fused sum can see the ε².
func TestMulRoundsEachProduct(t *testing.T) {
	for _, epsilon := range []float64{0x1p-30, -0x1p-40} {
		if got := Mul(1+epsilon, 1-epsilon) - 1; got != 0 {
			t.Errorf("the real product was fused: %v", got)
		}
		z := complex(1+epsilon, 1+epsilon)
		if got := Mul(z, complex(1-epsilon, 1-epsilon)); got != 2i {
			t.Errorf("the complex product is %v, want 2i", got)
		}
	}
}

func TestDivUndoesMul(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		scale := math.Ldexp(1, random.IntN(1800)-900)
		want, by := complex(random.NormFloat64(), random.NormFloat64()), complex(scale*random.NormFloat64(), scale*random.NormFloat64())
		if got := Div(Mul(want, by), by); !(cmplx.Abs(got-want) <= 0x1p-50*cmplx.Abs(want)) {
			t.Fatalf("%v·%v/%[2]v = %v", want, by, got)
		}
	}
}

func TestDivOfSpecialValues(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range []struct{ a, b, want complex128 }{
		{1 - 1i, 0, complex(inf, -inf)},
		{1 + 2i, complex(inf, -inf), 0},
		{1 + 2i, complex(3, inf), 0},
		{complex(inf, 1), 2 + 1i, complex(inf, -inf)},
	} {
		if got, single := Div(c.a, c.b), Div(complex64(c.a), complex64(c.b)); got != c.want || single != complex64(c.want) {
			t.Errorf("%v/%v = %v and %v, want %v", c.a, c.b, got, single, c.want)
		}
	}
}

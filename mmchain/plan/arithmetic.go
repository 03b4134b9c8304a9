package plan

import "math"

// A plan must be the same on every CPU, since the order of a product decides its bits.

// mul returns a·b, rounded. The compiler could fuse a bare product with a later sum, which it does on some CPUs only.
func mul[N int64 | float64](a float64, b N) float64 { return float64(a * float64(b)) }

// expm1 returns eˣ − 1 for x ≤ 0, to a few ulps. Unlike math.Expm1, it has the same bits on every CPU.
//
// It halves x until Taylor's series is short, and undoes each halving by e²ˣ − 1 = (eˣ − 1)(eˣ − 1 + 2).
// For a negative x, that step does not magnify the error.
func expm1(x float64) float64 {
	const (
		saturated = -40 // below this, eˣ is less than half an ulp of 1
		terms     = 17  // enough for |x| ≤ ½
	)
	if x < saturated {
		return -1
	}
	halvings := 0
	for ; x < -0.5; halvings++ {
		x = math.Ldexp(x, -1)
	}
	series := 1.0 // 1 + x/2·(1 + x/3·(1 + …))
	for n := terms; n >= 2; n-- {
		series = 1 + mul(x/float64(n), series)
	}
	y := mul(x, series)
	for range halvings {
		y = mul(y, y+2)
	}
	return y
}

package glm

import "math"

// Go's own Exp and Log differ between architectures, and are a call for each number. These use only operations that round the
// same everywhere, and are right to about two units in the last place.

// log 2 in two parts, of which the first has so few bits that its product with an exponent is exact.
const (
	ln2High = 0x1.62e42fp-1
	ln2Low  = math.Ln2 - ln2High
)

const rootBits = 7

// rootsOfTwo has the bits of 2^(j/128).
var rootsOfTwo = func() (roots [1 << rootBits]uint64) {
	for j := range roots {
		x, series := float64(float64(j)*(math.Ln2/(1<<rootBits))), 1.0 // 1 + x/2·(1 + x/3·(1 + …))
		for n := 20.0; n >= 2; n-- {
			series = 1 + float64(x/n*series)
		}
		roots[j] = math.Float64bits(1 + float64(x*series))
	}
	return roots
}()

// exponentiate replaces each x with eˣ. Below −708 that is taken as 0, and above 709 as infinite.
//
// With x = (128·k + j)·log 2/128 + r, for the nearest such multiple, eˣ = 2ᵏ·2^(j/128)·eʳ, and r is small enough for five terms.
func exponentiate(xs []float64) {
	const (
		least, most = -708, 709
		steps       = 1 << rootBits
		rounder     = 0x1.8p52 // adding it leaves the nearest integer in the low bits
	)
	for i, x := range xs {
		if !(x >= least && x <= most) {
			xs[i] = float64(max(x, 0) * math.MaxFloat64) // NaN stays NaN
			continue
		}
		shifted := float64(x*(steps/math.Ln2)) + rounder
		multiple, bits := shifted-rounder, math.Float64bits(shifted)
		r := x - float64(multiple*(ln2High/steps)) - float64(multiple*(ln2Low/steps))
		scale, square := math.Float64frombits(rootsOfTwo[bits%steps]+bits>>rootBits<<52), float64(r*r)
		excess := r + float64(square*(0.5+float64(r*(1.0/6))+float64(square*(1.0/24+float64(r*(1.0/120))))))
		xs[i] = scale + float64(scale*excess)
	}
}

// log returns the logarithm of a positive, finite x.
//
// It moves powers of two out of x until √½ ≤ x < √2. Then log x = 2·(s + s³/3 + s⁵/5 + …), where s = (x − 1)/(x + 1).
func log(x float64) float64 {
	const rootOfHalf = 0x3fe6a09e667f3bcd // its bits
	moved := int64(0)
	if x < 0x1p-1022 {
		x, moved = float64(x*0x1p64), -64
	}
	exponent := int64(math.Float64bits(x)-rootOfHalf) >> 52
	x = math.Float64frombits(math.Float64bits(x) - uint64(exponent)<<52)
	s := (x - 1) / (x + 1)
	square := float64(s * s)
	fourth := float64(square * square)
	// The odd and the even terms are summed apart, so that neither waits for the other.
	odd := 1.0/3 + float64(fourth*(1.0/7+float64(fourth*(1.0/11+float64(fourth*(1.0/15+float64(fourth*(1.0/19))))))))
	even := 1.0/5 + float64(fourth*(1.0/9+float64(fourth*(1.0/13+float64(fourth*(1.0/17+float64(fourth*(1.0/21))))))))
	k := float64(exponent + moved)
	return float64(k*ln2High) + (float64(2*(s+float64(s*(float64(square*odd)+float64(fourth*even))))) + float64(k*ln2Low))
}

// log1p returns log(1 + x) for x ≥ 0. The second term makes up for what adding 1 rounds away.
func log1p(x float64) float64 {
	sum := 1 + x
	return log(sum) + (x-(sum-1))/sum
}

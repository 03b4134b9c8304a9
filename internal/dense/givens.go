package dense

import (
	"math"

	"gonum.org/v1/gonum/blas"
)

// Rotg returns the rotation with c·a + s·b = r and c·b − s·a = 0. r has the sign of the larger of a and b,
// and z encodes both c and s.
func Rotg(a, b float64) (c, s, r, z float64) {
	if b == 0 {
		return 1, 0, a, 0
	}
	if a == 0 {
		return 0, 1, b, 1
	}
	larger := b
	if math.Abs(a) > math.Abs(b) {
		larger = a
	}
	// In units of a power of two near the larger, c and s stay accurate even where r overflows or is subnormal.
	_, exponent := math.Frexp(larger)
	x, y := math.Ldexp(a, -exponent), math.Ldexp(b, -exponent)
	length := math.Copysign(math.Sqrt(float64(x*x)+float64(y*y)), larger)
	c, s, r = x/length, y/length, math.Ldexp(length, exponent)
	switch {
	case math.Abs(a) > math.Abs(b):
		return c, s, r, s
	case c == 0:
		return c, s, r, 1
	}
	return c, s, r, 1 / c
}

// Rotmg returns the H that zeroes the second element of (√d1·x, √d2·y), with the new d1, d2 and x.
// Where there is none, all but the flag is zero.
func Rotmg(d1, d2, x, y float64) (p blas.DrotmParams, rd1, rd2, rx float64) {
	impossible := blas.DrotmParams{Flag: blas.Rescaling}
	if d1 < 0 {
		return impossible, 0, 0, 0
	}
	if d2 == 0 || y == 0 {
		return blas.DrotmParams{Flag: blas.Identity}, d1, d2, x
	}
	var h [2][2]float64
	if first, second := d1*x*x, d2*y*y; math.Abs(first) > math.Abs(second) {
		p.Flag, h = blas.OffDiagonal, [2][2]float64{{1, d2 * y / (d1 * x)}, {-y / x, 1}}
		growth := 1 - float64(h[0][1]*h[1][0])
		if growth <= 0 {
			return impossible, 0, 0, 0
		}
		d1, d2, x = d1/growth, d2/growth, float64(x*growth)
	} else {
		if d2 < 0 {
			return impossible, 0, 0, 0
		}
		p.Flag, h = blas.Diagonal, [2][2]float64{{0, 1}, {-1, 0}}
		if d1 != 0 && x != 0 {
			h[0][0], h[1][1] = d1*x/(d2*y), x/y
		}
		growth := 1 + float64(h[0][0]*h[1][1])
		d1, d2, x = d2/growth, d1/growth, float64(y*growth)
	}
	d1, shift1 := rescale(d1)
	d2, shift2 := rescale(d2)
	switch {
	case shift1 != 0 || shift2 != 0:
		p.Flag, p.H = blas.Rescaling, [4]float64{
			math.Ldexp(h[0][0], shift1), math.Ldexp(h[1][0], shift2), math.Ldexp(h[0][1], shift1), math.Ldexp(h[1][1], shift2),
		}
	case p.Flag == blas.OffDiagonal:
		p.H[1], p.H[2] = h[1][0], h[0][1]
	default:
		p.H[0], p.H[3] = h[0][0], h[1][1]
	}
	return p, d1, d2, math.Ldexp(x, shift1)
}

// rescale returns d·4^−shift, with a finite, non-zero d brought into (4096⁻², 4096²] by powers of 4096².
func rescale(d float64) (scaled float64, shift int) {
	for d != 0 && math.Abs(d) <= 0x1p-24 {
		d, shift = float64(d*0x1p24), shift-12
	}
	for !math.IsInf(d, 0) && math.Abs(d) > 0x1p24 {
		d, shift = float64(d*0x1p-24), shift+12
	}
	return d, shift
}

package spectral

import (
	"math"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
)

// newReflector fills r with the reflector that takes (x0, x1, x2) to (beta, 0, 0), and returns beta.
// With v = (1, x1/first, x2/first) and tau = first/norm, its numbers are conj(v₁), conj(v₂) and conj(tau)·v.
func newReflector[T scalar.Number](r []T, x0, x1, x2 T) (beta T) {
	r = r[:kernel.ReflectorLength]
	if x1 == 0 && x2 == 0 {
		clear(r)
		return x0
	}
	re, im := scalar.Parts(x0)
	re1, im1 := scalar.Parts(x1)
	re2, im2 := scalar.Parts(x2)
	square := float64(re*re) + float64(re1*re1) + float64(re2*re2)
	if scalar.IsComplex[T]() {
		square += float64(im*im) + float64(im1*im1) + float64(im2*im2)
	}
	if limit := kernel.SafeSquares[T](); square < 1/limit || square > limit && scalar.IsFinite(x0) && scalar.IsFinite(x1) && scalar.IsFinite(x2) {
		return scaledReflector(r, square > limit, x0, x1, x2)
	}
	norm := float64(math.Sqrt(square) * math.Copysign(1, re))
	first := re + norm
	if !scalar.IsComplex[T]() {
		r[2], r[3], r[4] = scalar.Make[T](first/norm, 0), scalar.Make[T](re1/norm, 0), scalar.Make[T](re2/norm, 0)
		r[0], r[1] = scalar.Make[T](re1/first, 0), scalar.Make[T](re2/first, 0)
		return scalar.Make[T](-norm, 0)
	}
	unit := 1 / (float64(first*first) + float64(im*im))
	inverse, conjTau := scalar.Make[T](float64(first*unit), float64(-im*unit)), scalar.Make[T](first/norm, -im/norm)
	x1, x2 = scalar.Mul(x1, inverse), scalar.Mul(x2, inverse)
	r[0], r[1], r[2], r[3], r[4] = scalar.Conj(x1), scalar.Conj(x2), conjTau, scalar.Mul(conjTau, x1), scalar.Mul(conjTau, x2)
	return scalar.Make[T](-norm, 0)
}

// scaledReflector is newReflector for numbers whose squares are out of range.
func scaledReflector[T scalar.Number](r []T, areHuge bool, x0, x1, x2 T) (beta T) {
	by := scalar.Make[T](scalar.RootOfLargest[T](), 0)
	if areHuge {
		by = scalar.Div(1, by)
	}
	return scalar.Scale(scalar.Div(1, by), newReflector(r, scalar.Scale(by, x0), scalar.Scale(by, x1), scalar.Scale(by, x2)))
}

// nextReflector makes the real reflector that follows r, whose step is still to be done at the corner of h. The CPU can then
// work on its square root and divisions beside that step. With P for r, the next bulge is in the first column of P·H·P.
func nextReflector[T scalar.Number](r, h []T, stride int) (beta T) {
	next := r[kernel.ReflectorLength:]
	w0, w1, w2 := 1-r[2], r[3], r[4]
	top, middle, bottom := h[:3], h[stride:][:3], h[2*stride:][:3]
	y0 := scalar.Mul(top[0], w0) - (scalar.Mul(top[1], w1) + scalar.Mul(top[2], w2))
	y1 := scalar.Mul(middle[0], w0) - (scalar.Mul(middle[1], w1) + scalar.Mul(middle[2], w2))
	y2 := scalar.Mul(bottom[0], w0) - (scalar.Mul(bottom[1], w1) + scalar.Mul(bottom[2], w2))
	sum := y0 + scalar.Mul(r[0], y1) + scalar.Mul(r[1], y2)
	return newReflector(next, y1-scalar.Mul(w1, sum), y2-scalar.Mul(w2, sum), -scalar.Mul(h[3*stride+2], w2))
}

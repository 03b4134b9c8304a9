package scalar

import (
	"math"
	"unsafe"
)

// The compiler may fuse a·b + c into one operation, and does on some CPUs, also within the complex operators.
// These functions round every product, so their results are the same everywhere.

// Mul returns a·b.
func Mul[T Number](a, b T) T {
	if unsafe.Sizeof(a) == 16 {
		pair := [2]T{a, b}
		p := (*[4]float64)(unsafe.Pointer(&pair))
		p[0], p[1] = float64(p[0]*p[2])-float64(p[1]*p[3]), float64(p[0]*p[3])+float64(p[1]*p[2])
		return pair[0]
	}
	return T(a * b) // fusion: Go multiplies complex64's parts in float64, where their products are exact
}

// Div returns a/b. For complex types it is Smith's method, which scales by the larger part of b instead of squaring it.
func Div[T Number](a, b T) T {
	if !IsComplex[T]() {
		return a / b // fusion: T is real
	}
	p, q := Parts(a)
	r, s := Parts(b)
	return Make[T](divide(p, q, r, s))
}

// divide returns the parts of (p + qi) / (r + si).
func divide(p, q, r, s float64) (re, im float64) {
	if math.Abs(r) < math.Abs(s) { // multiply both numbers by −i
		p, q, r, s = q, -p, s, -r
	}
	ratio := s / r
	switch {
	case r == 0 && s == 0:
		return p / r, q / r
	case math.IsInf(r, 0) && math.IsInf(s, 0):
		ratio = math.Copysign(1, r*s)
	}
	divisor := r + float64(s*ratio)
	return (p + float64(q*ratio)) / divisor, (q - float64(p*ratio)) / divisor
}

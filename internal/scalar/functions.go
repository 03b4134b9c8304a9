package scalar

import "math"

// Go's own Hypot and Log differ between architectures. These use only operations that round the same everywhere.

// Epsilon returns the gap between 1 and the next number of T's precision.
func Epsilon[T Number]() float64 {
	if IsSingle[T]() {
		return 0x1p-23
	}
	return 0x1p-52
}

// LeastNormal returns the least positive number that has all of T's precision.
func LeastNormal[T Number]() float64 {
	if IsSingle[T]() {
		return 0x1p-126
	}
	return 0x1p-1022
}

// RootOfLargest returns a power of two near the square root of the largest number of T's precision.
func RootOfLargest[T Number]() float64 {
	if IsSingle[T]() {
		return 0x1p60
	}
	return 0x1p500
}

// ExponentRange returns an e for which both 2^e and 2^−e are normal numbers of T's precision.
func ExponentRange[T Number]() int {
	if IsSingle[T]() {
		return 126
	}
	return 1022
}

// IsFinite reports whether neither part of x is NaN or infinite.
func IsFinite[T Number](x T) bool {
	difference := x - x
	return difference == 0
}

// Hypot returns √(x² + y²), without needless overflow or underflow. It is NaN if either is.
func Hypot(x, y float64) float64 {
	if sum := float64(x*x) + float64(y*y); !(sum < 0x1p-960 || sum > math.MaxFloat64) {
		return math.Sqrt(sum)
	}
	scale := 0x1p600
	if math.Abs(x) > 1 || math.Abs(y) > 1 {
		scale = 0x1p-600
	}
	x, y = float64(x*scale), float64(y*scale)
	return math.Sqrt(float64(x*x)+float64(y*y)) / scale
}

// Abs returns |x|.
func Abs[T Number](x T) float64 {
	re, im := Parts(x)
	if im == 0 {
		return math.Abs(re)
	}
	return Hypot(re, im)
}

// Sign returns x/|x|, and ±1 for ±0.
func Sign[T Number](x T) T {
	re, im := Parts(x)
	if im == 0 {
		return Make[T](math.Copysign(1, re), 0)
	}
	size := Hypot(re, im)
	return Make[T](re/size, im/size)
}

// Sqrt returns the square root of x whose real part is not negative.
func Sqrt(x complex128) complex128 {
	if x == 0 {
		return 0
	}
	larger := math.Sqrt(float64(Abs(x)/2) + float64(math.Abs(real(x))/2))
	if real(x) >= 0 {
		return complex(larger, imag(x)/(larger+larger))
	}
	return complex(math.Abs(imag(x))/(larger+larger), math.Copysign(larger, imag(x)))
}

// LogScaled returns the natural logarithm of x·2^exponent, for a positive and finite x.
//
// It moves powers of two out of x until √½ ≤ x < √2. Then log x = 2·(s + s³/3 + s⁵/5 + …), where s = (x − 1)/(x + 1).
func LogScaled(x float64, exponent int) float64 {
	x, moved := math.Frexp(x)
	if x < math.Sqrt2/2 {
		x, moved = x+x, moved-1
	}
	s, tail := (x-1)/(x+1), 0.0
	for odd := 23.0; odd > 1; odd -= 2 {
		tail = float64(float64(s*s) * (tail + 1/odd))
	}
	return float64(float64(exponent+moved)*math.Ln2) + float64(2*(s+float64(s*tail)))
}

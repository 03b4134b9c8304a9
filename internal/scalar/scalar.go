// Package scalar is arithmetic on one number of any BLAS type, for generic code.
// It tells the types apart by size, which the compiler knows, where a type switch would run on every call.
package scalar

import (
	"math"
	"unsafe"
)

// Float is a real BLAS type.
type Float interface{ float32 | float64 }

// Complex is a complex BLAS type.
type Complex interface{ complex64 | complex128 }

// Number is any BLAS type.
type Number interface{ Float | Complex }

// Size returns the bytes in one T.
func Size[T Number]() int {
	var x T
	return int(unsafe.Sizeof(x))
}

// IsComplex reports whether T has an imaginary part.
func IsComplex[T Number]() bool {
	one := T(1)
	if unsafe.Alignof(float64(0)) == 8 {
		return unsafe.Sizeof(one) > unsafe.Alignof(one)
	}
	// Of the two 8-byte types, only complex64 starts its one with a float32 one.
	return unsafe.Sizeof(one) == 16 || unsafe.Sizeof(one) == 8 && *(*float32)(unsafe.Pointer(&one)) == 1
}

// IsSingle reports whether T's parts are float32.
func IsSingle[T Number]() bool { return Size[T]() == 4 || Size[T]() == 8 && IsComplex[T]() }

// Parts returns the real and imaginary parts of x, exactly.
func Parts[T Number](x T) (re, im float64) {
	p := unsafe.Pointer(&x)
	switch {
	case unsafe.Sizeof(x) == 4:
		return float64(*(*float32)(p)), 0
	case unsafe.Sizeof(x) == 16:
		return (*[2]float64)(p)[0], (*[2]float64)(p)[1]
	case IsComplex[T]():
		return float64((*[2]float32)(p)[0]), float64((*[2]float32)(p)[1])
	}
	return *(*float64)(p), 0
}

// Make returns re + im·i, rounded to T. A real T drops im.
func Make[T Number](re, im float64) (x T) {
	p := unsafe.Pointer(&x)
	switch {
	case unsafe.Sizeof(x) == 4:
		*(*float32)(p) = float32(re)
	case unsafe.Sizeof(x) == 16:
		*(*complex128)(p) = complex(re, im)
	case IsComplex[T]():
		*(*complex64)(p) = complex(float32(re), float32(im))
	default:
		*(*float64)(p) = re
	}
	return x
}

// Wide returns x as a complex128.
func Wide[T Number](x T) complex128 { return complex(Parts(x)) }

// Conj returns the complex conjugate of x.
func Conj[T Number](x T) T {
	if !IsComplex[T]() {
		return x
	}
	re, im := Parts(x)
	return Make[T](re, -im)
}

// Real returns x without its imaginary part.
func Real[T Number](x T) T {
	if !IsComplex[T]() {
		return x
	}
	re, _ := Parts(x)
	return Make[T](re, 0)
}

// Abs1 returns |re x| + |im x|, rounded as T's own arithmetic would.
func Abs1[T Number](x T) float64 {
	re, im := Parts(x)
	if IsSingle[T]() {
		return float64(float32(math.Abs(re)) + float32(math.Abs(im)))
	}
	return math.Abs(re) + math.Abs(im)
}

// Scale returns real(by)·x, part by part, so that an infinite part does not make the other NaN.
func Scale[T Number](by, x T) T {
	if !IsComplex[T]() {
		return Mul(by, x)
	}
	factor, _ := Parts(by)
	re, im := Parts(x)
	return Make[T](float64(factor*re), float64(factor*im))
}

// IsReal reports whether x's imaginary part is zero.
func IsReal[T Number](x T) bool {
	p := unsafe.Pointer(&x)
	if unsafe.Sizeof(x) == 16 {
		return (*[2]float64)(p)[1] == 0
	}
	return !IsComplex[T]() || (*[2]float32)(p)[1] == 0
}

// IsNaN reports whether either part of x is NaN.
func IsNaN[T Number](x T) bool { return x != x }

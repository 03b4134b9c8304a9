package dense

import (
	"math"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// Dot: Σ x·y.
func Dot[T scalar.Number](k *kernel.Set[T], n int, x []T, incX int, y []T, incY int) (sum T) {
	switch {
	case isLong[T](n):
		total := longVectors[T]{op: opDot, k: k, n: n, x: x, incX: incX, y: y, incY: incY}.reduce()
		return scalar.Make[T](real(total), imag(total))
	case incX == 1 && incY == 1:
		return k.Dot(x[:n], y)
	}
	for ix, iy := start(n, incX), start(n, incY); n > 0; n, ix, iy = n-1, ix+incX, iy+incY {
		sum += x[ix] * y[iy]
	}
	return sum
}

// DotConj: Σ conj(x)·y, for complex types.
func DotConj[T scalar.Number](k *kernel.Set[T], n int, x []T, incX int, y []T, incY int) (sum T) {
	switch {
	case isLong[T](n):
		total := longVectors[T]{op: opDotConj, k: k, n: n, x: x, incX: incX, y: y, incY: incY}.reduce()
		return scalar.Make[T](real(total), imag(total))
	case incX == 1 && incY == 1:
		return k.DotConj(x[:n], y)
	}
	for ix, iy := start(n, incX), start(n, incY); n > 0; n, ix, iy = n-1, ix+incX, iy+incY {
		sum += scalar.Conj(x[ix]) * y[iy]
	}
	return sum
}

// DotWide: Σ x·y in float64, for float32.
func DotWide[T scalar.Number](k *kernel.Set[T], n int, x []T, incX int, y []T, incY int) (sum float64) {
	switch {
	case isLong[T](n):
		return real(longVectors[T]{op: opDotWide, k: k, n: n, x: x, incX: incX, y: y, incY: incY}.reduce())
	case incX == 1 && incY == 1:
		return k.DotWide(x[:n], y)
	}
	for ix, iy := start(n, incX), start(n, incY); n > 0; n, ix, iy = n-1, ix+incX, iy+incY {
		sum += real(scalar.Wide(x[ix])) * real(scalar.Wide(y[iy]))
	}
	return sum
}

// The reductions of one vector take a positive inc.

// Asum: Σ |re x| + |im x|.
func Asum[T scalar.Number](k *kernel.Set[T], n int, x []T, inc int) (sum float64) {
	switch {
	case isLong[T](n):
		return real(longVectors[T]{op: opAsum, k: k, n: n, x: x, incX: inc}.reduce())
	case inc == 1:
		return k.SumAbs(x[:n])
	}
	for i := range n {
		re, im := scalar.Parts(x[i*inc])
		sum += math.Abs(re) + math.Abs(im)
	}
	return sum
}

// Nrm2: √Σ|x|². It sums plain squares, and again with scaling if they overflowed or may have lost bits to underflow.
func Nrm2[T scalar.Number](k *kernel.Set[T], n int, x []T, inc int) float64 {
	sum := sumSquares(k, n, x, inc)
	// Above these, all the squares that can have underflowed add up to less than one rounding error.
	least, scale := 0x1p-960, 0x1p600
	if scalar.IsSingle[T]() {
		least, scale = 0x1p-80, 1 // float64 holds the square of any float32
	}
	switch {
	case sum > math.MaxFloat64:
		scale = 1 / scale
	case sum < least:
	default:
		return math.Sqrt(sum)
	}
	return math.Sqrt(scaledSquares(n, scale, x, inc)) / scale
}

func sumSquares[T scalar.Number](k *kernel.Set[T], n int, x []T, inc int) float64 {
	switch {
	case isLong[T](n):
		return real(longVectors[T]{op: opSquares, k: k, n: n, x: x, incX: inc}.reduce())
	case inc == 1:
		return k.SumSquares(x[:n])
	}
	return scaledSquares(n, 1, x, inc)
}

func scaledSquares[T scalar.Number](n int, scale float64, x []T, inc int) (sum float64) {
	for i := range n {
		re, im := scalar.Parts(x[i*inc])
		re, im = re*scale, im*scale
		sum += re*re + im*im
	}
	return sum
}

// Iamax returns the first index of the greatest |re x| + |im x|, for n ≥ 1. A NaN counts only at index 0.
func Iamax[T scalar.Number](k *kernel.Set[T], n int, x []T, inc int) int {
	if math.IsNaN(scalar.Abs1(x[0])) {
		return 0
	}
	// Narrow [from, from+n) to the first of its parts with the greatest maximum, until it is short enough to scan.
	const scanned, parts = 32, 8
	from := 0
	for isLong[T](n) {
		v := longVectors[T]{op: opMax, k: k, n: n, x: x[from*inc:], incX: inc}
		maxima, best := v.results(), 0
		for piece, largest := range maxima {
			if real(largest) > real(maxima[best]) {
				best = piece
			}
		}
		scratch.Put(maxima)
		length := pieceLength[T](n)
		from, n = from+best*length, min(length, n-best*length)
	}
	for inc == 1 && n > 2*scanned {
		length, best, largest := roundUp(n/parts, scanned), 0, -1.0
		for i := 0; i < n; i += length {
			if size := k.MaxAbs(x[from+i : from+min(i+length, n)]); size > largest {
				best, largest = i, size
			}
		}
		from, n = from+best, min(length, n-best)
	}
	index, _ := scan(n, x[from*inc:], inc)
	return from + index
}

func maxAbs[T scalar.Number](k *kernel.Set[T], n int, x []T, inc int) float64 {
	if inc == 1 {
		return k.MaxAbs(x[:n])
	}
	_, largest := scan(n, x, inc)
	return largest
}

// scan returns the first index of the greatest size that is not NaN, and that size.
func scan[T scalar.Number](n int, x []T, inc int) (index int, largest float64) {
	switch x := any(&x).(type) {
	case *[]float64:
		return scanReal(n, *x, inc)
	case *[]float32:
		return scanReal(n, *x, inc)
	}
	for i := range n {
		if size := scalar.Abs1(x[i*inc]); size > largest {
			index, largest = i, size
		}
	}
	return index, largest
}

func scanReal[T scalar.Float](n int, x []T, inc int) (index int, largest float64) {
	for i := range n {
		if size := math.Abs(float64(x[i*inc])); size > largest {
			index, largest = i, size
		}
	}
	return index, largest
}

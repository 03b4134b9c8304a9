package dense

import (
	"math"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// Dot: Σ x·y.
func Dot[T scalar.Number](k *kernel.Set[T], n int, x []T, incX int, y []T, incY int) T {
	switch {
	case isShort[T](n, incX, incY):
		return k.Dot(x[:n], y)
	case n <= tuning.StridedChunk:
		return k.DotStrided(n, x, incX, y, incY)
	}
	total := longVectors[T]{op: opDot, k: k, n: n, x: x, incX: incX, y: y, incY: incY}.reduce()
	return scalar.Make[T](real(total), imag(total))
}

// DotConj: Σ conj(x)·y, for complex types.
func DotConj[T scalar.Number](k *kernel.Set[T], n int, x []T, incX int, y []T, incY int) T {
	switch {
	case isShort[T](n, incX, incY):
		return k.DotConj(x[:n], y)
	case n <= tuning.StridedChunk:
		return k.DotConjStrided(n, x, incX, y, incY)
	}
	total := longVectors[T]{op: opDotConj, k: k, n: n, x: x, incX: incX, y: y, incY: incY}.reduce()
	return scalar.Make[T](real(total), imag(total))
}

// DotWide: Σ x·y in float64, for float32.
func DotWide[T scalar.Number](k *kernel.Set[T], n int, x []T, incX int, y []T, incY int) (sum float64) {
	switch {
	case isShort[T](n, incX, incY):
		return k.DotWide(x[:n], y)
	case n > tuning.StridedChunk:
		return real(longVectors[T]{op: opDotWide, k: k, n: n, x: x, incX: incX, y: y, incY: incY}.reduce())
	}
	for ix, iy := start(n, incX), start(n, incY); n > 0; n, ix, iy = n-1, ix+incX, iy+incY {
		sum += float64(real(scalar.Wide(x[ix])) * real(scalar.Wide(y[iy])))
	}
	return sum
}

// The reductions of one vector take a positive inc.

// Asum: Σ |re x| + |im x|.
func Asum[T scalar.Number](k *kernel.Set[T], n int, x []T, inc int) float64 {
	switch {
	case isShort[T](n, inc, 1):
		return k.SumAbs(x[:n])
	case n <= tuning.StridedChunk:
		return k.SumAbsStrided(n, x, inc)
	}
	return real(longVectors[T]{op: opAsum, k: k, n: n, x: x, incX: inc}.reduce())
}

// Nrm2: √Σ|x|².
func Nrm2[T scalar.Number](k *kernel.Set[T], n int, x []T, inc int) float64 {
	return Nrm2From(sumSquares(k, n, x, inc), n, x, inc)
}

// Nrm2From returns x's norm, given the sum of its unscaled squares. That is usually just the square root. If the sum
// overflowed, or may have lost bits to underflow, it sums the squares again with scaling.
func Nrm2From[T scalar.Number](sum float64, n int, x []T, inc int) float64 {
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
	case isShort[T](n, inc, 1):
		return k.SumSquares(x[:n])
	case n <= tuning.StridedChunk:
		return k.SumSquaresStrided(n, x, inc)
	}
	return real(longVectors[T]{op: opSquares, k: k, n: n, x: x, incX: inc}.reduce())
}

func scaledSquares[T scalar.Number](n int, scale float64, x []T, inc int) (sum float64) {
	for i := range n {
		re, im := scalar.Parts(x[i*inc])
		re, im = re*scale, im*scale
		sum += float64(re*re) + float64(im*im)
	}
	return sum
}

// Iamax returns the first index of the greatest |re x| + |im x|, for n ≥ 1. A NaN counts only at index 0.
func Iamax[T scalar.Number](k *kernel.Set[T], n int, x []T, inc int) int {
	if math.IsNaN(scalar.Abs1(x[0])) {
		return 0
	}
	// Finding a maximum takes one pass, and finding its index another. So first narrow the range [from, from+n): cut it into
	// parts, and keep the first that holds the greatest maximum. Only a short range is then read twice.
	const parts = 8
	from := 0
	for n > tuning.StridedChunk && (inc != 1 || n > tuning.ChunkBytes/scalar.Size[T]()) {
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
	if inc != 1 {
		return from + stridedIamax(k, n, x[from*inc:], inc)
	}
	for n > tuning.SearchLength {
		length, best, largest := span.RoundUp(n/parts, tuning.PieceUnitBytes/scalar.Size[T]()), 0, -1.0
		for i := 0; i < n; i += length {
			if size := k.MaxAbs(x[from+i : from+min(i+length, n)]); size > largest {
				best, largest = i, size
			}
		}
		from, n = from+best, min(length, n-best)
	}
	return from + k.IndexOfMax(x[from:][:n])
}

// stridedIamax leaves only the part that holds the maximum to Go, whose loop is slower than the kernel's.
func stridedIamax[T scalar.Number](k *kernel.Set[T], n int, x []T, inc int) int {
	const part = 96
	best := 0
	if n > 2*part {
		for i, largest := 0, -1.0; i < n; i += part {
			if size := k.MaxAbsStrided(min(part, n-i), x[i*inc:], inc); size > largest {
				best, largest = i, size
			}
		}
		n = min(part, n-best)
	}
	index, _ := kernel.Largest(n, x[best*inc:], inc)
	return best + index
}

// Package dense holds the BLAS algorithms, each written once for the four types. They cut work into kernel calls and
// into pieces for the pool, and trust their arguments: package blas checks them.
//
// Wherever the order of a sum depends on how work is cut, the cut depends only on the operands' shapes,
// so no result depends on the thread count.
package dense

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/tuning"
)

// Vectors follow BLAS: n elements, inc apart, which start at the far end of the slice when inc is negative.

// Axpy: y += alpha·x.
func Axpy[T scalar.Number](k *kernel.Set[T], n int, alpha T, x []T, incX int, y []T, incY int) {
	switch {
	case isShort[T](n, incX, incY):
		k.Axpy(alpha, x[:n], y)
	case n <= tuning.StridedChunk:
		k.AxpyStrided(n, alpha, x, incX, y, incY)
	default:
		longVectors[T]{op: opAxpy, k: k, n: n, factors: [4]T{alpha}, x: x, incX: incX, y: y, incY: incY}.update()
	}
}

// start returns the index of a vector's first element.
func start(n, inc int) int { return max(0, (1-n)*inc) }

// Swap: x, y = y, x.
func Swap[T scalar.Number](k *kernel.Set[T], n int, x []T, incX int, y []T, incY int) {
	switch {
	case isShort[T](n, incX, incY):
		k.Swap(x[:n], y)
	case n <= tuning.StridedChunk:
		k.SwapStrided(n, x, incX, y, incY)
	default:
		longVectors[T]{op: opSwap, k: k, n: n, x: x, incX: incX, y: y, incY: incY}.update()
	}
}

// Rotate: x, y = h11·x + h12·y, h21·x + h22·y, for real types. Each product is rounded, never fused.
func Rotate[T scalar.Number](k *kernel.Set[T], n int, x []T, incX int, y []T, incY int, h11, h12, h21, h22 T) {
	switch {
	case isShort[T](n, incX, incY):
		k.Rotate(x[:n], y, h11, h12, h21, h22)
	case n <= tuning.StridedChunk:
		k.RotateStrided(n, x, incX, y, incY, h11, h12, h21, h22)
	default:
		longVectors[T]{op: opRotate, k: k, n: n, factors: [4]T{h11, h12, h21, h22}, x: x, incX: incX, y: y, incY: incY}.update()
	}
}

// Scal: x = alpha·x, for a positive inc. Zero does not read x, and a real alpha scales the parts separately.
func Scal[T scalar.Number](k *kernel.Set[T], n int, alpha T, x []T, inc int) {
	switch {
	case alpha == 1:
	case isShort[T](n, inc, 1):
		scale(k, alpha, x[:n])
	case n > tuning.StridedChunk:
		longVectors[T]{op: opScal, k: k, n: n, factors: [4]T{alpha}, x: x, incX: inc}.update()
	case alpha == 0:
		for i := range n {
			x[i*inc] = 0
		}
	default:
		k.ScalStrided(n, alpha, scalar.IsReal(alpha), x, inc)
	}
}

// scale is Scal in a single kernel call.
func scale[T scalar.Number](k *kernel.Set[T], alpha T, x []T) {
	switch {
	case alpha == 0:
		clear(x)
	case alpha == 1:
	case scalar.IsReal(alpha):
		k.ScalReal(alpha, x)
	default:
		k.Scal(alpha, x)
	}
}

// AddWide: y += x in float64, for real types.
func AddWide[T scalar.Number](k *kernel.Set[T], x []T, y []float64) {
	for len(x) > 0 {
		n := min(len(x), tuning.ChunkBytes/8)
		addWideChunk(k, x[:n], y)
		x, y = x[n:], y[n:]
	}
}

// addWideChunk stays a call, so that the loop around it has a preemption point.
//
//go:noinline
func addWideChunk[T scalar.Number](k *kernel.Set[T], x []T, y []float64) { k.AddWide(x, y) }

// AddAbs: y += |x|, for real types. It returns Σ |x|.
func AddAbs[T scalar.Number](k *kernel.Set[T], x, y []T) (sum float64) {
	for len(x) > 0 {
		n := min(len(x), tuning.ChunkBytes/8)
		sum += addAbsChunk(k, x[:n], y)
		x, y = x[n:], y[n:]
	}
	return sum
}

//go:noinline
func addAbsChunk[T scalar.Number](k *kernel.Set[T], x, y []T) float64 { return k.AddAbs(x, y) }

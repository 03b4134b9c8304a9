// Package dense holds the BLAS algorithms, each written once for the four types. They cut work into kernel calls and
// into pieces for the pool, and trust their arguments: package blas checks them.
//
// Wherever the order of a sum depends on how work is cut, the cut depends only on the operands' shapes,
// so no result depends on the thread count.
package dense

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
)

// Vectors follow BLAS: n elements, inc apart, which start at the far end of the slice when inc is negative.

// start returns the index of a vector's first element.
func start(n, inc int) int { return max(0, (1-n)*inc) }

// Axpy: y += alpha·x.
func Axpy[T scalar.Number](k *kernel.Set[T], n int, alpha T, x []T, incX int, y []T, incY int) {
	switch {
	case isLong[T](n):
		longVectors[T]{op: opAxpy, k: k, n: n, factors: [4]T{alpha}, x: x, incX: incX, y: y, incY: incY}.update()
	case incX == 1 && incY == 1:
		k.Axpy(alpha, x[:n], y)
	default:
		for ix, iy := start(n, incX), start(n, incY); n > 0; n, ix, iy = n-1, ix+incX, iy+incY {
			y[iy] += alpha * x[ix]
		}
	}
}

// Copy: y = x. gonum's mat copies between overlapping views with it, so those are never cut into pieces.
func Copy[T scalar.Number](n int, x []T, incX int, y []T, incY int) {
	switch {
	case isLong[T](n) && !memory.Intersect(x[:1+(n-1)*max(incX, -incX)], y[:1+(n-1)*max(incY, -incY)]):
		longVectors[T]{op: opCopy, n: n, x: x, incX: incX, y: y, incY: incY}.update()
	case incX == 1 && incY == 1:
		copy(y, x[:n])
	default:
		for ix, iy := start(n, incX), start(n, incY); n > 0; n, ix, iy = n-1, ix+incX, iy+incY {
			y[iy] = x[ix]
		}
	}
}

// Swap: x, y = y, x.
func Swap[T scalar.Number](k *kernel.Set[T], n int, x []T, incX int, y []T, incY int) {
	switch {
	case isLong[T](n):
		longVectors[T]{op: opSwap, k: k, n: n, x: x, incX: incX, y: y, incY: incY}.update()
	case incX == 1 && incY == 1:
		k.Swap(x[:n], y)
	default:
		for ix, iy := start(n, incX), start(n, incY); n > 0; n, ix, iy = n-1, ix+incX, iy+incY {
			x[ix], y[iy] = y[iy], x[ix]
		}
	}
}

// Rotate: x, y = h[0]·x + h[1]·y, h[2]·x + h[3]·y, for real types. Each product is rounded, never fused.
func Rotate[T scalar.Number](k *kernel.Set[T], n int, x []T, incX int, y []T, incY int, h [4]T) {
	switch {
	case isLong[T](n):
		longVectors[T]{op: opRotate, k: k, n: n, factors: h, x: x, incX: incX, y: y, incY: incY}.update()
	case incX == 1 && incY == 1:
		k.Rotate(x[:n], y, h[0], h[1], h[2], h[3])
	default:
		for ix, iy := start(n, incX), start(n, incY); n > 0; n, ix, iy = n-1, ix+incX, iy+incY {
			x[ix], y[iy] = T(h[0]*x[ix])+T(h[1]*y[iy]), T(h[2]*x[ix])+T(h[3]*y[iy])
		}
	}
}

// Scal: x = alpha·x, for a positive inc. Zero does not read x, and a real alpha scales the parts separately.
func Scal[T scalar.Number](k *kernel.Set[T], n int, alpha T, x []T, inc int) {
	switch isReal := !scalar.IsComplex[T]() || alpha == scalar.Real(alpha); {
	case alpha == 1:
	case isLong[T](n):
		longVectors[T]{op: opScal, k: k, n: n, factors: [4]T{alpha}, x: x, incX: inc}.update()
	case inc == 1 && alpha == 0:
		clear(x[:n])
	case inc == 1 && isReal:
		k.ScalReal(alpha, x[:n])
	case inc == 1:
		k.Scal(alpha, x[:n])
	case alpha == 0:
		for i := range n {
			x[i*inc] = 0
		}
	case scalar.IsComplex[T]() && isReal:
		for i := range n {
			x[i*inc] = scalar.Scale(alpha, x[i*inc])
		}
	default:
		for i := range n {
			x[i*inc] *= alpha
		}
	}
}

// AddWide: y += x in float64, for real types.
func AddWide[T scalar.Number](k *kernel.Set[T], x []T, y []float64) {
	for len(x) > 0 {
		n := min(len(x), chunkBytes/8)
		addWideChunk(k, x[:n], y)
		x, y = x[n:], y[n:]
	}
}

// addWideChunk stays a call, so that the loop around it has a preemption point.
//
//go:noinline
func addWideChunk[T scalar.Number](k *kernel.Set[T], x []T, y []float64) { k.AddWide(x, y) }

package blas

import (
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/native"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scalar"
)

// Each routine checks its arguments, and then runs on the native library or on the Go kernels.
// It spells out registry.Kernels, which is too long to be inlined, and would cost a small call a tenth of its time.
// The native call must be under an if: a dead case of a switch would still make the operands escape.

// takesShortcut reports whether two vectors are sound and contiguous, and have elements for a single kernel call.
// Such a call would spend most of its time in getting there, so the exported routines then go straight to the kernel.
func takesShortcut(n, most, lenX, incX, lenY, incY int) bool {
	return incX == 1 && incY == 1 && uint(n-1) < uint(most) && n <= lenX && n <= lenY
}

// checkPair checks two vectors, and reports whether they have elements.
func checkPair(n, lenX, incX, lenY, incY int) bool {
	return incX == 1 && incY == 1 && 0 < n && n <= lenX && n <= lenY || checkStridedPair(n, lenX, incX, lenY, incY)
}

func checkStridedPair(n, lenX, incX, lenY, incY int) bool {
	checkIncrements(incX, incY)
	require(n >= 0, nLT0)
	if n == 0 {
		return false
	}
	require(vectorFits(n, incX, lenX), shortX)
	require(vectorFits(n, incY, lenY), shortY)
	return true
}

// checkSingle checks a vector, and reports whether it has elements. With a negative increment it has none.
func checkSingle(n, length, inc int) bool {
	return inc == 1 && 0 < n && n <= length || checkStridedSingle(n, length, inc)
}

func checkStridedSingle(n, length, inc int) bool {
	require(inc != 0, zeroIncX)
	require(n >= 0, nLT0)
	if inc < 0 || n == 0 {
		return false
	}
	require(vectorFits(n, inc, length), shortX)
	return true
}

// isNativePair is isNative for vectors, whose extents a library computes in C ints too.
func isNativePair(n, incX, incY int) bool { return isNative(n, incX, incY, (n-1)*incX, (n-1)*incY) }

func dot[T Number](n int, x []T, incX int, y []T, incY int) T {
	if !checkPair(n, len(x), incX, len(y), incY) {
		return 0
	}
	if native.Built && isNativePair(n, incX, incY) {
		return library[T]().Dot(n, x, incX, y, incY)
	}
	return dense.Dot(kernel.Of[T](registry.Get().Family), n, x, incX, y, incY)
}

func dotc[T Number](n int, x []T, incX int, y []T, incY int) T {
	if !checkPair(n, len(x), incX, len(y), incY) {
		return 0
	}
	if native.Built && isNativePair(n, incX, incY) {
		return library[T]().Dotc(n, x, incX, y, incY)
	}
	return dense.DotConj(kernel.Of[T](registry.Get().Family), n, x, incX, y, incY)
}

// Dsdot returns Σ x[i]·y[i], computed in float64.
func (Implementation) Dsdot(n int, x []float32, incX int, y []float32, incY int) float64 {
	if !checkPair(n, len(x), incX, len(y), incY) {
		return 0
	}
	if native.Built && isNativePair(n, incX, incY) {
		return registry.Get().Native.Real.Dsdot(n, x, incX, y, incY)
	}
	return dense.DotWide(kernel.Of[float32](registry.Get().Family), n, x, incX, y, incY)
}

// Sdsdot returns alpha + Σ x[i]·y[i], computed in float64.
func (impl Implementation) Sdsdot(n int, alpha float32, x []float32, incX int, y []float32, incY int) float32 {
	return float32(float64(alpha) + impl.Dsdot(n, x, incX, y, incY))
}

// nrm2 runs in Go on every backend. BLIS's rounds at each element, which loses half of float32's digits on a long
// vector, and it gives NaN for two infinities.
func nrm2[T Number](n int, x []T, incX int) float64 {
	if !checkSingle(n, len(x), incX) {
		return 0
	}
	return dense.Nrm2(kernel.Of[T](registry.Get().Family), n, x, incX)
}

func asum[T Number](n int, x []T, incX int) float64 {
	if !checkSingle(n, len(x), incX) {
		return 0
	}
	if native.Built && isNativePair(n, incX, 1) {
		// The contiguous Scasum of OpenBLAS 0.3.21 is wrong on AVX-512 CPUs, and Sasum of the parts is the same sum.
		if incX == 1 && scalar.IsComplex[T]() && scalar.IsSingle[T]() {
			return asum(2*n, memory.As[float32](memory.BytesOf(x[:n])), 1)
		}
		return library[T]().Asum(n, x, incX)
	}
	return dense.Asum(kernel.Of[T](registry.Get().Family), n, x, incX)
}

// iamax runs in Go on every backend, because native libraries disagree on NaNs.
func iamax[T Number](n int, x []T, incX int) int {
	if !checkSingle(n, len(x), incX) {
		return -1
	}
	return dense.Iamax(kernel.Of[T](registry.Get().Family), n, x, incX)
}

func swap[T Number](n int, x []T, incX int, y []T, incY int) {
	if !checkPair(n, len(x), incX, len(y), incY) {
		return
	}
	if native.Built && isNativePair(n, incX, incY) {
		library[T]().Swap(n, x, incX, y, incY)
		return
	}
	dense.Swap(kernel.Of[T](registry.Get().Family), n, x, incX, y, incY)
}

func copyVector[T Number](n int, x []T, incX int, y []T, incY int) {
	if !checkPair(n, len(x), incX, len(y), incY) {
		return
	}
	// A native library copies in an order of its own, which spoils vectors that overlap.
	if native.Built && isNativePair(n, incX, incY) && !dense.Interleave(n, x, incX, y, incY) {
		library[T]().CopyVector(n, x, incX, y, incY)
		return
	}
	dense.Copy(kernel.Of[T](registry.Get().Family), n, x, incX, y, incY)
}

func axpy[T Number](n int, alpha T, x []T, incX int, y []T, incY int) {
	if !checkPair(n, len(x), incX, len(y), incY) || alpha == 0 {
		return
	}
	if native.Built && isNativePair(n, incX, incY) {
		library[T]().Axpy(n, alpha, x, incX, y, incY)
		return
	}
	dense.Axpy(kernel.Of[T](registry.Get().Family), n, alpha, x, incX, y, incY)
}

func scal[T Number](n int, alpha T, x []T, incX int) {
	if !checkSingle(n, len(x), incX) {
		return
	}
	// Some libraries multiply by zero, which keeps a NaN.
	if native.Built && isNativePair(n, incX, 1) && alpha != 0 {
		library[T]().Scal(n, alpha, x, incX)
		return
	}
	dense.Scal(kernel.Of[T](registry.Get().Family), n, alpha, x, incX)
}

func scalReal[T Complex](n int, alpha T, x []T, incX int) {
	if !checkSingle(n, len(x), incX) {
		return
	}
	if native.Built && isNativePair(n, incX, 1) && alpha != 0 {
		library[T]().ScalReal(n, alpha, x, incX)
		return
	}
	dense.Scal(kernel.Of[T](registry.Get().Family), n, alpha, x, incX)
}

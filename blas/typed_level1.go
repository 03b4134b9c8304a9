package blas

import (
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/tuning"
)

// pairLength returns the length that x and y must share.
func pairLength[T Number](x, y []T) int {
	require(len(x) >= len(y), shortX)
	require(len(y) >= len(x), shortY)
	return len(x)
}

// shortcut returns the Go kernels if takesShortcut holds for contiguous vectors, and otherwise nil.
func shortcut[T Number](lenX, lenY int) *kernel.Family {
	if lenX == lenY && takesShortcut(lenX, dense.ShortLength[T](), lenX, 1, lenY, 1) {
		return registry.Ready()
	}
	return nil
}

// Axpy sets y += alpha·x. Like every function of two vectors, it panics if their lengths differ.
func Axpy[T Number](alpha T, x, y []T) {
	if f := shortcut[T](len(x), len(y)); f != nil && alpha != 0 {
		kernel.Level1Of[T](f).Axpy(alpha, x, y)
		return
	}
	routinesFor[T]().axpy(pairLength(x, y), alpha, lend(x), 1, lend(y), 1)
}

// Dot returns Σ x[i]·y[i], without conjugation.
func Dot[T Number](x, y []T) T {
	if f := shortcut[T](len(x), len(y)); f != nil {
		return kernel.Level1Of[T](f).Dot(x, y)
	}
	return routinesFor[T]().dot(pairLength(x, y), lend(x), 1, lend(y), 1)
}

// Dotc returns Σ conj(x[i])·y[i].
func Dotc[T Complex](x, y []T) T {
	if f := shortcut[T](len(x), len(y)); f != nil {
		return kernel.Level1Of[T](f).DotConj(x, y)
	}
	return routinesFor[T]().dotc(pairLength(x, y), lend(x), 1, lend(y), 1)
}

// Scal sets x = alpha·x. Zero writes zeros, even over NaN.
func Scal[T Number](alpha T, x []T) {
	if f := shortcut[T](len(x), len(x)); f != nil && alpha != 0 && alpha != 1 && !scalar.IsComplex[T]() {
		kernel.Level1Of[T](f).Scal(alpha, x)
		return
	}
	routinesFor[T]().scal(len(x), alpha, lend(x), 1)
}

// Copy sets y = x.
func Copy[T Number](x, y []T) {
	if shortcut[T](len(x), len(y)) != nil {
		copy(y, x)
		return
	}
	routinesFor[T]().copyVector(pairLength(x, y), lend(x), 1, lend(y), 1)
}

// Swap exchanges the elements of x and y.
func Swap[T Number](x, y []T) {
	if f := shortcut[T](len(x), len(y)); f != nil {
		kernel.Level1Of[T](f).Swap(x, y)
		return
	}
	routinesFor[T]().swap(pairLength(x, y), lend(x), 1, lend(y), 1)
}

// Rot sets x, y = c·x + s·y, c·y − s·x.
func Rot[T Float](x, y []T, c, s T) {
	if f := shortcut[T](len(x), len(y)); f != nil {
		kernel.Level1Of[T](f).Rotate(x, y, c, s, -s, c)
		return
	}
	routinesFor[T]().rot(pairLength(x, y), lend(x), 1, lend(y), 1, c, s)
}

// Nrm2 returns √Σ|x[i]|², to T's precision, without overflow or underflow on the way.
func Nrm2[T Number](x []T) float64 {
	if f := shortcut[T](len(x), len(x)); f != nil {
		return dense.Nrm2From(kernel.Level1Of[T](f).SumSquares(x), len(x), x, 1)
	}
	return routinesFor[T]().nrm2(len(x), lend(x), 1)
}

// Asum returns Σ |re x[i]| + |im x[i]|, to T's precision.
func Asum[T Number](x []T) float64 {
	if f := shortcut[T](len(x), len(x)); f != nil {
		return kernel.Level1Of[T](f).SumAbs(x)
	}
	return routinesFor[T]().asum(len(x), lend(x), 1)
}

// Iamax returns the first i with the greatest |re x[i]| + |im x[i]|, or −1 for an empty x. A NaN wins only at index 0.
func Iamax[T Number](x []T) int {
	if f := shortcut[T](len(x), len(x)); f != nil && len(x) <= tuning.SearchLength && !scalar.IsNaN(x[0]) {
		return kernel.Level1Of[T](f).IndexOfMax(x)
	}
	return routinesFor[T]().iamax(len(x), lend(x), 1)
}

package blas

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/native"
	"github.com/ballast/ballast/internal/registry"
)

// Drotg returns the rotation with c·a + s·b = r and c·b − s·a = 0, and the z from which c and s can be rebuilt.
func (Implementation) Drotg(a, b float64) (c, s, r, z float64) {
	if native.Built && isNative() {
		return registry.Get().Native.Real.Drotg(a, b)
	}
	return dense.Rotg(a, b)
}

// Srotg returns the rotation with c·a + s·b = r and c·b − s·a = 0, and the z from which c and s can be rebuilt.
func (Implementation) Srotg(a, b float32) (c, s, r, z float32) {
	if native.Built && isNative() {
		return registry.Get().Native.Real.Srotg(a, b)
	}
	wideC, wideS, wideR, wideZ := dense.Rotg(float64(a), float64(b))
	if float32(wideC) == 0 {
		wideZ = 1
	}
	return float32(wideC), float32(wideS), float32(wideR), float32(wideZ)
}

// Drotmg returns the modified rotation that zeroes the second element of (√d1·x1, √d2·y1), with the new d1, d2 and x1.
// It runs in Go on every backend, because native libraries can loop for ever on infinite input.
func (Implementation) Drotmg(d1, d2, x1, y1 float64) (p blas.DrotmParams, rd1, rd2, rx1 float64) {
	return dense.Rotmg(d1, d2, x1, y1)
}

// Srotmg is Drotmg for float32.
func (Implementation) Srotmg(d1, d2, x1, y1 float32) (p blas.SrotmParams, rd1, rd2, rx1 float32) {
	wide, wideD1, wideD2, wideX1 := dense.Rotmg(float64(d1), float64(d2), float64(x1), float64(y1))
	p.Flag = wide.Flag
	for i, h := range wide.H {
		p.H[i] = float32(h)
	}
	return p, float32(wideD1), float32(wideD2), float32(wideX1)
}

func rot[T Number](n int, x []T, incX int, y []T, incY int, c, s T) {
	if !checkPair(n, len(x), incX, len(y), incY) {
		return
	}
	if native.Built && isNativePair(n, incX, incY) {
		library[T]().Rot(n, x, incX, y, incY, c, s)
		return
	}
	dense.Rotate(kernel.Of[T](registry.Get().Family), n, x, incX, y, incY, c, s, -s, c)
}

// Drotm sets (x[i], y[i]) = H·(x[i], y[i]), for the H of Drotmg.
func (Implementation) Drotm(n int, x []float64, incX int, y []float64, incY int, p blas.DrotmParams) {
	if !checkRotm(n, len(x), incX, len(y), incY, p.Flag) {
		return
	}
	if native.Built && isNativePair(n, incX, incY) {
		registry.Get().Native.Real.Drotm(n, x, incX, y, incY, p)
		return
	}
	h := byRows(p.Flag, p.H)
	dense.Rotate(kernel.Of[float64](registry.Get().Family), n, x, incX, y, incY, h[0], h[1], h[2], h[3])
}

// Srotm sets (x[i], y[i]) = H·(x[i], y[i]), for the H of Srotmg.
func (Implementation) Srotm(n int, x []float32, incX int, y []float32, incY int, p blas.SrotmParams) {
	if !checkRotm(n, len(x), incX, len(y), incY, p.Flag) {
		return
	}
	if native.Built && isNativePair(n, incX, incY) {
		registry.Get().Native.Real.Srotm(n, x, incX, y, incY, p)
		return
	}
	h := byRows(p.Flag, p.H)
	dense.Rotate(kernel.Of[float32](registry.Get().Family), n, x, incX, y, incY, h[0], h[1], h[2], h[3])
}

func checkRotm(n, lenX, incX, lenY, incY int, flag blas.Flag) bool {
	hasElements := checkPair(n, lenX, incX, lenY, incY)
	require(blas.Identity <= flag && flag <= blas.Diagonal, badFlag)
	return hasElements && flag != blas.Identity
}

// byRows fills in the elements of a column-major H that its flag implies, and returns it row by row.
func byRows[T Float](flag blas.Flag, h [4]T) [4]T {
	switch flag {
	case blas.OffDiagonal:
		return [4]T{1, h[2], h[1], 1}
	case blas.Diagonal:
		return [4]T{h[0], 1, -1, h[3]}
	default:
		return [4]T{h[0], h[2], h[1], h[3]}
	}
}

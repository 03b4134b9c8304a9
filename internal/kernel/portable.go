package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// portable is the kernels in plain Go, for any machine.
var portable = Family{
	Float32:    realTable[float32](),
	Float64:    realTable[float64](),
	Complex64:  complexTable[complex64, float32](),
	Complex128: complexTable[complex128, float64](),
}

func commonTable[T scalar.Number]() Table[T] {
	s := Table[T]{
		TileCols: tileCols, vectorBytes: 16, transposeSide: 1, dotColumns: 1,
		axpy: axpy[T], scal: scal[T], swap: swap[T], dot: dot[T],
		stream:      func(n int, x, y *byte) { copy(unsafe.Slice(y, 64*n), unsafe.Slice(x, 64*n)) },
		axpyStrided: axpyStrided[T], scalStrided: scalStrided[T], swapStrided: swapStrided[T], moveStrided: moveStrided[T],
		dotStrided: dotStrided[T], dotRows: dotRows[T], dotBand: dotBand[T], mergeBand: mergeBand[T],
		addDiagonal: addDiagonal[T], substitute: substitute[T],
		packTiles: packTiles[T], transpose: transposeElements[T], copyRows: copyRows[T],
		cholesky: cholesky[T], householder: householder[T],
	}
	s.maxAbsStrided = func(n int, x *T, inc int) float64 {
		_, size := Largest(n, unsafe.Slice(x, (n-1)*inc+1), inc)
		return size
	}
	s.maxAbs = func(n int, x *T) (size float64) {
		if n > 0 {
			_, size = Largest(n, unsafe.Slice(x, n), 1)
		}
		return size
	}
	s.indexOfMax = func(n int, x *T) int { index, _ := Largest(n, unsafe.Slice(x, n), 1); return index }
	s.axpyRows, s.updateRows = append(s.axpyRows, axpyRows[T]), append(s.updateRows, updateRows(axpy[T]))
	s.axpyBand = append(s.axpyBand, axpyBand(axpy[T]))
	for op := range Unit {
		s.applyTriangle = append(s.applyTriangle, applyTriangle[T](op, false), applyTriangle[T](op, true))
	}
	s.updateAndMultiply = append(s.updateAndMultiply, updateAndMultiply[T](false), updateAndMultiply[T](true))
	s.reflectRows, s.reflectColumns = reflectRows[T], reflectColumns[T]
	s.triangularStrip = append(s.triangularStrip, triangularRow[T](false), triangularRow[T](true))
	return s
}

func realTable[T scalar.Float]() Table[T] {
	s := commonTable[T]()
	s.TileRows, s.gemm = 2, append(s.gemm, gemmRow[T], gemmRowPair[T])
	s.rotate = func(n int, x, y *T, h11, h12, h21, h22 T) { rotate(n, x, y, h11, h12, h21, h22, 1, 1) }
	s.multiply, s.rotateStrided, s.mirrorRows = multiply[T], rotate[T], mirrorRows[T]
	s.sumSquares, s.sumAbs = sumSquares[T], func(n int, x *T) float64 { return sumAbs(n, x, 1) }
	s.sumSquaresStrided = func(n int, x *T, inc int) float64 { return float64(dotStrided(n, x, x, inc, inc)) }
	s.sumAbsStrided, s.dots = sumAbs[T], append(s.dots, dotsOfRow[T])
	setHermitian(&s, axpy[T], mirrorRow[T], updateRowTwice[T])
	s.prefetchAt = func(int, *int32, *T) {} // Go has no way to say it
	s.prefetchRows = func(int, *int32, int, *int64, *int32, *T) {}
	s.dotWide, s.addWide, s.addAbs = dotWide[T], addWide[T], addAbs[T]
	s.gatherPacked = packedKernels[T, T](s.vectorBytes/scalar.Size[T](), false)
	s.scatterPacked = packedKernels[T, T](s.vectorBytes/scalar.Size[T](), true)
	s.scatterWidePacked = packedKernels[T, float64](s.vectorBytes/8, true)
	s.rotateRows, s.secularSums, s.secularVector, s.secularProduct = rotateRows[T], secularSums[T], secularVector[T], secularProduct[T]
	s.chainRows, s.chainListed = chainRows[T], chainListed[T]
	s.chainPacked = append(s.chainPacked, chainPacked[T, uint8], chainPacked[T, uint16], chainPacked[T, uint32],
		chainPaired[T, uint8], chainPaired[T, uint16], chainPaired[T, uint32])
	s.gather, s.scatter = append(s.gather, gatherColumn[T]), append(s.scatter, scatterColumn[T, T])
	s.scatterWide = append(s.scatterWide, scatterColumn[T, float64])
	s.scatterTerms = append(s.scatterTerms, scatterTerms[T](0))
	for vectors := 1; vectors <= mostVectors; vectors++ {
		s.scatterTerms = append(s.scatterTerms, scatterTerms[T]((vectors-1)*s.vectorBytes/scalar.Size[T]()))
		s.gather = append(s.gather, panel[T, T]((vectors-1)*s.vectorBytes/scalar.Size[T](), false))
		s.scatter = append(s.scatter, panel[T, T]((vectors-1)*s.vectorBytes/scalar.Size[T](), true))
		s.scatterWide = append(s.scatterWide, panel[T, float64]((vectors-1)*s.vectorBytes/8, true))
	}
	return s
}

// complexTable treats a vector of T as one of R, twice as long, wherever the parts do not mix.
func complexTable[T scalar.Complex, R scalar.Float]() Table[T] {
	parts := func(x *T) *R { return (*R)(unsafe.Pointer(x)) }
	s := commonTable[T]()
	s.TileRows, s.gemm = 1, append(s.gemm, gemmComplexRow[T, R])
	s.scalReal = func(n int, alpha T, x *T) { scal(2*n, R(real(complex128(alpha))), parts(x)) }
	s.scalRealStrided = func(n int, alpha T, x *T, inc int) {
		scalStrided(n, R(real(complex128(alpha))), parts(x), 2*inc)
		scalStrided(n, R(real(complex128(alpha))), at(parts(x), 1), 2*inc)
	}
	s.sumSquares = func(n int, x *T) float64 { return sumSquares(2*n, parts(x)) }
	s.sumSquaresStrided = func(n int, x *T, inc int) float64 {
		re, im := parts(x), at(parts(x), 1)
		return float64(dotStrided(n, re, re, 2*inc, 2*inc) + dotStrided(n, im, im, 2*inc, 2*inc))
	}
	s.sumAbs = func(n int, x *T) float64 { return sumAbs(2*n, parts(x), 1) }
	s.sumAbsStrided = func(n int, x *T, inc int) float64 {
		return sumAbs(n, parts(x), 2*inc) + sumAbs(n, at(parts(x), 1), 2*inc)
	}
	s.conjugate, s.dotConjStrided = conjugate[T], dotConj[T]
	s.dotConj = func(n int, x, y *T) T { return dotConj(n, x, y, 1, 1) }
	s.axpyRows, s.updateRows = append(s.axpyRows, axpyRowsConj[T]), append(s.updateRows, updateRows(axpyConj[T]))
	s.axpyBand, s.mirrorRows = append(s.axpyBand, axpyBand(axpyConj[T])), mirrorRowsConj[T]
	setHermitian(&s, axpyConj[T], mirrorRowConj[T], updateRowTwiceConj[T])
	return s
}

// at returns the address of element i behind p.
func at[T any](p *T, i int) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), i*int(unsafe.Sizeof(*p)))) }

// checkReach is no code, unless pointers are checked, as they are under the race detector. Then it fails if the n elements from p on
// leave p's allocation.
func checkReach[T any](p *T, n int) { _ = at(p, max(n-1, 0)) }

// within is at for the hottest loops, after a checkReach that covers element i. To check each element costs more than to detect its races.
//
//go:nocheckptr
//go:norace
func within[T any](p *T, i int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(p), i*int(unsafe.Sizeof(*p))))
}

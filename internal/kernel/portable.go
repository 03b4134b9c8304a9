package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// portable is the kernels in plain Go, for any machine.
var portable = Family{
	Float32:    realSet[float32](),
	Float64:    realSet[float64](),
	Complex64:  complexSet[complex64, float32](),
	Complex128: complexSet[complex128, float64](),
}

func commonSet[T scalar.Number]() Set[T] {
	s := Set[T]{
		TileRows: 2, TileCols: tileCols, vectorBytes: 16, transposeSide: 1,
		axpy: axpy[T], scal: scal[T], swap: swap[T], dot: dot[T],
		dotRows: dotRows[T], axpyRows: axpyRows[T], updateRows: updateRows[T], dotBand: dotBand[T], axpyBand: axpyBand[T],
		packTiles: packTiles[T], transpose: transposeElements[T],
	}
	s.gemm = append(s.gemm, gemmRow[T], gemmRowPair[T])
	return s
}

func realSet[T scalar.Float]() Set[T] {
	s := commonSet[T]()
	s.divReal, s.rotate, s.mirrorRows = divide[T], rotate[T], mirrorRows[T]
	s.sumSquares, s.sumAbs, s.maxAbs = sumSquares[T], sumAbs[T], maxAbs[T]
	s.prefetchAt = func(int, *int32, *T) {} // Go has no way to say it
	s.prefetchRows = func(int, *int32, int, *int64, *int32, *T) {}
	s.dotWide, s.addWide = dotWide[T], addWide[T]
	s.gatherPacked = packedKernels[T, T](s.vectorBytes/scalar.Size[T](), false)
	s.scatterPacked = packedKernels[T, T](s.vectorBytes/scalar.Size[T](), true)
	s.scatterWidePacked = packedKernels[T, float64](s.vectorBytes/8, true)
	s.gather, s.scatter = append(s.gather, gatherColumn[T]), append(s.scatter, scatterColumn[T, T])
	s.scatterWide = append(s.scatterWide, scatterColumn[T, float64])
	for vectors := 1; vectors <= mostVectors; vectors++ {
		s.gather = append(s.gather, panel[T, T]((vectors-1)*s.vectorBytes/scalar.Size[T](), false))
		s.scatter = append(s.scatter, panel[T, T]((vectors-1)*s.vectorBytes/scalar.Size[T](), true))
		s.scatterWide = append(s.scatterWide, panel[T, float64]((vectors-1)*s.vectorBytes/8, true))
	}
	return s
}

// complexSet treats a vector of T as one of R, twice as long, wherever the parts do not mix.
func complexSet[T scalar.Complex, R scalar.Float]() Set[T] {
	parts := func(x *T) *R { return (*R)(unsafe.Pointer(x)) }
	s := commonSet[T]()
	s.scalReal = func(n int, alpha T, x *T) { scal(2*n, R(real(complex128(alpha))), parts(x)) }
	s.divReal = func(n int, alpha T, x *T) { divide(2*n, R(real(complex128(alpha))), parts(x)) }
	s.sumSquares = func(n int, x *T) float64 { return sumSquares(2*n, parts(x)) }
	s.sumAbs = func(n int, x *T) float64 { return sumAbs(2*n, parts(x)) }
	s.maxAbs = func(n int, x *T) float64 { return maxAbsOfPairs(n, parts(x)) }
	s.conjugate, s.dotConj, s.mirrorRows = conjugate[T], dotConj[T], mirrorRowsConj[T]
	return s
}

// at returns the address of element i behind p.
func at[T any](p *T, i int) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), i*int(unsafe.Sizeof(*p)))) }

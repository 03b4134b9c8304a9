package blas

import (
	"math"
	"math/bits"
)

// gonum's messages.
const (
	zeroIncX     = "blas: zero x index increment"
	zeroIncY     = "blas: zero y index increment"
	mLT0         = "blas: m < 0"
	nLT0         = "blas: n < 0"
	kLT0         = "blas: k < 0"
	kLLT0        = "blas: kL < 0"
	kULT0        = "blas: kU < 0"
	badUplo      = "blas: illegal triangle"
	badTranspose = "blas: illegal transpose"
	badDiag      = "blas: illegal diagonal"
	badSide      = "blas: illegal side"
	badFlag      = "blas: illegal rotm flag"
	badLdA       = "blas: bad leading dimension of A"
	badLdB       = "blas: bad leading dimension of B"
	badLdC       = "blas: bad leading dimension of C"
	shortX       = "blas: insufficient length of x"
	shortY       = "blas: insufficient length of y"
	shortAP      = "blas: insufficient length of ap"
	shortA       = "blas: insufficient length of a"
	shortB       = "blas: insufficient length of b"
	shortC       = "blas: insufficient length of c"
)

const maxInt = math.MaxInt

func require(ok bool, message string) {
	if !ok {
		panic(message)
	}
}

// vectorFits reports whether n ≥ 1 elements, inc apart, fit in length.
func vectorFits(n, inc, length int) bool {
	high, low := bits.Mul(uint(n-1), uint(max(inc, -inc)))
	return high == 0 && low < uint(length)
}

// packedFits reports whether n(n+1)/2 ≤ length.
func packedFits(n, length int) bool {
	high, low := bits.Mul(uint(n), uint(n)+1)
	return high == 0 && low/2 <= uint(length)
}

func checkUplo(ul Uplo)          { require(ul == Upper || ul == Lower, badUplo) }
func checkTranspose(t Transpose) { require(t == NoTrans || t == Trans || t == ConjTrans, badTranspose) }
func checkSide(s Side)           { require(s == Left || s == Right, badSide) }
func checkDiag(d Diag)           { require(d == NonUnit || d == Unit, badDiag) }

func checkIncrements(incX, incY int) {
	require(incX != 0, zeroIncX)
	require(incY != 0, zeroIncY)
}

// stored returns the dimensions of A, given those of op(A), or the reverse.
func stored(t Transpose, rows, cols int) (int, int) {
	if t == NoTrans {
		return rows, cols
	}
	return cols, rows
}

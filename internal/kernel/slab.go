package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// The factorisations end their recursion on a slab: a small or narrow matrix whose rows are padded to whole cache lines.
// Its kernels work on whole lines, and may change the padding, but that has no effect on the columns before it.

const lineBytes = 64

// LineLength returns the elements in a cache line.
func LineLength[T scalar.Number]() int { return lineBytes / scalar.Size[T]() }

// SlabLength returns the elements in a slab's row of n columns.
func SlabLength[T scalar.Number](n int) int { return (n + LineLength[T]() - 1) & -LineLength[T]() }

// slabMasks lets the assembly pick out a slab's columns. internal/gen/kernels/line.go has the layout.
type slabMasks [6 * lineBytes]byte

var allSlabMasks = [...]slabMasks{newSlabMasks[float32](), newSlabMasks[float64](), newSlabMasks[complex64](), newSlabMasks[complex128]()}

func newSlabMasks[T scalar.Number]() (masks slabMasks) {
	size, one := scalar.Size[T](), T(1)
	for i := lineBytes + size; i < 4*lineBytes; i++ {
		masks[i] = 0xff
	}
	clear(masks[3*lineBytes:][:size])
	copy(masks[5*lineBytes:], unsafe.Slice((*byte)(unsafe.Pointer(&one)), size))
	return masks
}

func masksOf[T scalar.Number]() *byte {
	return &allSlabMasks[scalar.Size[T]()/8+variant(scalar.IsComplex[T]())][0]
}

func requireSlab(holds bool) {
	if !holds {
		panic("ballast: the work does not fit its slab")
	}
}

// Eliminate does Gaussian elimination with partial pivoting on the first len(pivots) columns of an m×n slab. Step j swaps
// rows j and pivots[j], and leaves its multipliers below the diagonal. The pivot is the first of the largest |re| + |im|, or
// a NaN. Nothing is divided by a zero pivot.
func (s *Set[T]) Eliminate(m, n int, a []T, stride int, pivots []int) {
	const mostRows = 64 << 10 // in all the columns of one kernel call
	line, length, size := LineLength[T](), SlabLength[T](n), scalar.Size[T]()
	requireSlab(len(pivots) <= min(m, n) && length <= stride)
	for j := 0; j < len(pivots); {
		start := j & -line
		to := min(start+line, len(pivots))
		if m*line > mostRows {
			to = j + 1
		}
		if s.isAssembly && m <= mostRows {
			j = s.eliminateColumns(m, j, to, first(a[start:], (m-1)*stride+length-start), stride, start*size, (length-start-line)*size, first(pivots, 0))
		}
		if j < to {
			pivots[j] = eliminateColumn(m, n, a, stride, j)
			j++
		}
	}
}

// eliminateColumns stays a call, so that the loop around it has a preemption point.
//
//go:noinline
func (s *Set[T]) eliminateColumns(m, from, to int, a *T, stride, before, after int, pivots *int) int {
	return s.eliminate(m, from, to, a, stride, before, after, masksOf[T](), pivots)
}

// Cholesky overwrites the upper triangle of an n×n slab with U, where A = UᴴU, and may spoil the rest. It ignores the
// imaginary part of the diagonal. A pivot that is not positive leaves 0 or NaN there.
func (s *Set[T]) Cholesky(n int, a []T, stride int) {
	length := SlabLength[T](n)
	requireSlab(n > 0 && length <= stride)
	s.cholesky(n, first(a, (n-1)*stride+length), stride, length*scalar.Size[T]())
}

// SafeSquares returns x, where a sum of squares from 1/x to x has not overflowed, nor lost accuracy to underflow.
func SafeSquares[T scalar.Number]() float64 {
	if scalar.IsSingle[T]() {
		return 0x1p80
	}
	return 0x1p960
}

// Householder does QR on the first len(tau) < m columns of an m×n slab, in LAPACK's storage. Row j of gram gets a line of
// vⱼᴴ·A, whose elements before the jth are products of two reflectors. gramStride may be 0. work has a line more than a row.
//
// It takes dot products of a column before it scales it. So it gives up, and returns false with the slab spoilt, unless every
// column's squares are safe, both below the diagonal and with it. That leaves columns after the last step for the caller to check.
func (s *Set[T]) Householder(m, n int, a []T, stride int, tau, work, gram []T, gramStride int) bool {
	line, length := LineLength[T](), SlabLength[T](n)
	requireSlab(len(tau) <= min(m-1, n) && length <= stride)
	for j := 0; j < len(tau); j += line {
		to := min(j+line, len(tau))
		if to != s.householder(m, j, to, first(a[j:], (m-1)*stride+length-j), stride, 0, (length-j-line)*scalar.Size[T](), masksOf[T](),
			first(tau, 0), first(work, line+length), first(gram[j*gramStride:], (to-j-1)*gramStride+line), gramStride) {
			return false
		}
	}
	return true
}

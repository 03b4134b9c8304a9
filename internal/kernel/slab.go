package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// The factorisations end their recursion on a slab: a matrix whose rows are one cache line each, with nothing between
// them. Its kernels work on whole rows, but a column that is not in use has no effect on those before it.

const lineBytes = 64

// SlabWidth returns the columns in a slab.
func SlabWidth[T scalar.Number]() int { return lineBytes / scalar.Size[T]() }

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

// Eliminate does Gaussian elimination with partial pivoting on the first len(pivots) columns of a slab of m rows. Step j
// swaps rows j and pivots[j], and leaves its multipliers below the diagonal. The pivot is the first of the largest
// |re| + |im|, or a NaN. Nothing is divided by a zero pivot.
func (s *Set[T]) Eliminate(m int, slab []T, pivots []int) {
	const mostRows = 64 << 10 // in all the columns of one kernel call
	width, steps := SlabWidth[T](), len(pivots)
	if steps > min(m, width) {
		panic("ballast: more pivots than a slab has")
	}
	a, rows := first(slab, m*width), first(pivots, 0)
	for j := 0; j < steps; {
		to := j + 1
		if m*width <= mostRows {
			to = steps
		}
		if s.isAssembly && m <= mostRows {
			j = s.eliminateColumns(m, j, to, a, rows)
		}
		if j < to {
			pivots[j] = eliminateColumn(slab[:m*width], j)
			j++
		}
	}
}

// eliminateColumns stays a call, so that the loop around it has a preemption point.
//
//go:noinline
func (s *Set[T]) eliminateColumns(m, from, to int, a *T, pivots *int) int {
	return s.eliminate(m, from, to, a, masksOf[T](), pivots)
}

// Cholesky overwrites the upper triangle of a slab's leading n×n square with U, where A = UᴴU, and spoils the rest of its
// rows. It ignores the imaginary part of the diagonal. A pivot that is not positive leaves 0 or NaN there.
func (s *Set[T]) Cholesky(n int, slab []T) { s.cholesky(n, first(slab, n*SlabWidth[T]())) }

// FirstDots: dots = Σ conj(row[0])·row, over all but the first of a slab's m rows.
func (s *Set[T]) FirstDots(m int, slab, dots []T) {
	width := SlabWidth[T]()
	s.firstDots(m-1, first(slab[width:], (m-1)*width), first(dots, width))
}

// Reflect applies I − conj(tau)·v·vᴴ to the columns after j of a slab of m > j+1 rows. v is 1 in row j, and scale times
// column j in the rows below, where it is also stored.
//
// On entry, dots must be Σ conj(row[j])·row over those rows. On return it is the same for j+1, if there is such a column, and gram is the row
// vᴴ·(the slab as it was).
func (s *Set[T]) Reflect(m, j int, slab []T, scale, tau T, dots, gram []T) {
	width := SlabWidth[T]()
	if uint(j) >= uint(min(width, max(m-1, 0))) {
		panic("ballast: reflector outside its slab")
	}
	s.reflect(m-j-1, j, first(slab[j*width:], (m-j)*width), masksOf[T](), scale, tau, first(dots, width), first(gram, width))
}

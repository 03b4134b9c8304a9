// Package kernel holds the inner loops: generated assembly for each instruction set, and portable Go.
//
// A Set's methods check their slices' bounds and then hand bare pointers to the kernel. No kernel touches a byte
// outside its operands, and no result depends on their alignment. Assembly cannot be preempted, so callers keep each
// call to some tens of microseconds.
package kernel

import (
	"sync/atomic"
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/stack"
	"github.com/ballast/ballast/internal/tuning"
)

//go:generate go run -C ../gen .

// Family is the kernels of one instruction set.
type Family struct {
	Float32    Table[float32]
	Float64    Table[float64]
	Complex64  Table[complex64]
	Complex128 Table[complex128]
}

// Sparing returns the same kernels, for algorithms that make a long run of calls on one matrix. Each call finds its operands
// changed, and in its caller's cache, so it takes more work than usual to repay moving them to a helper's.
func (f *Family) Sparing() *Family {
	copied := *f
	for _, least := range []*float64{&copied.Float32.LeastShared, &copied.Float64.LeastShared, &copied.Complex64.LeastShared, &copied.Complex128.LeastShared} {
		*least = tuning.LeastSharedStep
	}
	return &copied
}

// Set is a Table with the methods that check bounds and call its kernels. They are two types because every package that
// can reach a generic type compiles all its methods, and many that reach a Family call none.
type Set[T scalar.Number] struct{ Level1[T] }

// Of returns f's kernels for T.
func Of[T scalar.Number](f *Family) *Set[T] { return (*Set[T])(tableAt[T](f)) }

// Until returns the same kernels, with a flag that the drivers of products heed: once it is set they return early, and
// leave their result unfinished. stop may be nil.
func (k *Set[T]) Until(stop *atomic.Bool) *Set[T] {
	copied := *k
	copied.stop = stop
	stack.Escape(&copied) // or the pool could not share a job that points to it
	return &copied
}

// Stopped reports whether the flag of [Set.Until] is set.
func (k *Set[T]) Stopped() bool { return k.stop != nil && k.stop.Load() }

// tableAt returns the address of f's Table for T.
func tableAt[T scalar.Number](f *Family) unsafe.Pointer {
	var zero T
	switch {
	case unsafe.Sizeof(zero) == 4:
		return unsafe.Pointer(&f.Float32)
	case unsafe.Sizeof(zero) == 16:
		return unsafe.Pointer(&f.Complex128)
	case scalar.IsComplex[T]():
		return unsafe.Pointer(&f.Complex64)
	}
	return unsafe.Pointer(&f.Float64)
}

// Table is the kernels for one element type. Strides are in elements.
type Table[T scalar.Number] struct {
	// TileRows×TileCols is the part of C that Gemm holds in registers.
	TileRows, TileCols int
	// WideBlocks says that the CPU needs long runs of a row of C more than it needs a small block of B.
	WideBlocks bool

	stop *atomic.Bool // see Until
	// LeastShared is the least work, in nanoseconds, for which a driver asks for helpers. See Family.Sparing.
	LeastShared float64
	// MostThreads, unless it is zero, caps those that a driver uses. It is for a copy that Until has made.
	MostThreads int

	vectorBytes, transposeSide, dotColumns int
	uncached                               *Table[T]
	isAssembly                             bool // only assembly has the kernels for spread rows, and a gemm kernel fast on one row

	axpy                       func(n int, alpha T, x, y *T)
	scal                       func(n int, alpha T, x *T)
	swap                       func(n int, x, y *T)
	dot                        func(n int, x, y *T) T
	sumSquares, sumAbs, maxAbs func(n int, x *T) float64
	indexOfMax                 func(n int, x *T) int
	stream                     func(n int, x, y *byte)

	axpyStrided                                     func(n int, alpha T, x, y *T, incX, incY int)
	scalStrided                                     func(n int, alpha T, x *T, incX int)
	swapStrided, moveStrided                        func(n int, x, y *T, incX, incY int)
	dotStrided                                      func(n int, x, y *T, incX, incY int) T
	sumSquaresStrided, sumAbsStrided, maxAbsStrided func(n int, x *T, incX int) float64

	// In these lists the first kernel takes A as it is. Complex types have a second, which conjugates it.
	dotRows                     func(m, n int, alpha T, a *T, stride, growth int, x, y *T)
	axpyRows, updateRows        []func(m, n int, alpha T, a *T, stride, growth int, x, y *T)
	dotSpreadRows               func(m, n int, alpha T, a *T, stride int, x, y *T)
	axpySpreadRows              []func(m, n int, alpha T, a *T, stride int, x, y *T)
	mirrorRows, updateRowsTwice func(m, n int, alpha T, a *T, stride, growth int, x, y, xRows, yCols *T)
	dotBand                     func(m, n, from, to, step int, a *T, stride int, alpha T, x, y *T)
	axpyBand                    []func(m, n, from, to, step int, a *T, stride int, alpha T, x, y *T)
	mirrorBand                  func(m, n, from, to, step int, a *T, stride int, alpha T, x, y, xRows, yCols *T)
	addDiagonal                 func(n int, alpha T, a *T, stride int, x, y *T)
	mergeBand                   func(m, n, from, to, step int, a *T, stride int, beta T, readA bool, src *T, srcStride int)
	substitute                  func(n, k int, a *T, rowStride, termStride int, x *T, inc int, unit bool)

	// These lists have each operation for a lower triangle, and then for an upper one.
	mirrorTriangle, updateTriangle []func(n int, alpha T, a *T, stride, growth int, x, y *T)
	applyTriangle                  []func(n int, a *T, stride, growth int, x *T, unit bool)

	// Only assembly has eliminate.
	eliminate   func(m, from, to int, a *T, stride, before, after int, masks *byte, pivots *int) int
	householder func(m, from, to int, a *T, stride, before, after int, masks *byte, tau, work, gram *T, gramStride int) int
	cholesky    func(n int, a *T, stride, rowBytes int)

	// The second of these also multiplies by the conjugate transpose.
	updateAndMultiply []func(from, to, left, right int, a *T, stride int, p, q, r, s, x, y, xRows, yCols *T, triangle bool)

	reflectRows, reflectColumns func(count, n int, reflectors, a *T, stride int)

	packTiles, transpose, copyRows func(m, n int, src *T, srcStride int, dst *T, dstStride int)
	// gemm has a kernel for each count of rows, from one.
	gemm []func(n, k int, a *T, aRowStride, aColStride int, b *T, bRowStride, bTileStride int,
		c *T, cStride int, alpha, beta T, readC, conjA, conjB bool)
	// triangularStrip has a product and then a solve for each count of rows that is a power of two.
	triangularStrip []func(n, k int, a *T, aRowStride, aColStride int, b *T, bRowStride int, unit, conjA bool)

	// For complex types only.
	scalReal        func(n int, alpha T, x *T)
	scalRealStrided func(n int, alpha T, x *T, incX int)
	dotConjStrided  func(n int, x, y *T, incX, incY int) T
	conjugate       func(n int, x *T)
	dotConj         func(n int, x, y *T) T

	// For real types only. The sparse lists have a kernel for one contiguous column, then one for each count of vectors.
	// Those for Packed have each of them for indices of 1, 2 and 4 bytes.
	rotate func(n int, x, y *T, h11, h12, h21, h22 T)
	// Only assembly has these, one for each count of vectors in a row.
	axpyShortRows []func(m int, alpha T, a *T, stride int, x, y *T, lastLanes int)
	addAbs        func(n int, x, y *T) float64
	multiply      func(n int, x, y *T)
	rotateStrided func(n int, x, y *T, h11, h12, h21, h22 T, incX, incY int)
	// dots has a kernel for each count of rows that is a power of two.
	dots []func(n, k int, a *T, aStride int, b *T, bStride int, c *T, cRowStride, cColStride int,
		alpha, beta T, readC bool, ahead, drift int)
	prefetchRows                func(n int, selected *int32, rows int, rowPtr *int64, index *int32, values *T)
	prefetchAt                  func(n int, index *int32, x *T)
	chainRows                   func(m, n int, a *T, stride, gap int, v, sums, perRow *T, weighs, subtracts bool)
	chainListed                 listedChain[T]
	chainPacked                 []packedChain[T]
	gather, scatter             []sparseKernel[T, T]
	gatherPacked, scatterPacked []packedKernel[T, T]
	scatterTerms                []termKernel[T]

	// For float64 only.
	rotateRows     func(count, n int, rotations, a *T, stride int)
	secularSums    func(n int, x, y *T, origin, slope, offset, shift T, sums *T)
	secularVector  func(n int, x, y *T, origin, slope, offset, shift T, v *T) float64
	secularProduct func(n int, x, origins, shifts *T, origin, slope, offset T) float64

	// For float32 only.
	dotWide           func(n int, x, y *T) float64
	addWide           func(n int, x *T, y *float64)
	scatterWide       []sparseKernel[T, float64]
	scatterWidePacked []packedKernel[T, float64]
}

// Uncached returns the kernels for contiguous vectors that are too long for any cache. Their width follows the core, and their
// sums are 128 bits wide on all. That set has only level 1, without Swap, Rotate or IndexOfMax.
func (s *Set[T]) Uncached() *Set[T] {
	if s.uncached != nil {
		return (*Set[T])(unsafe.Pointer(s.uncached))
	}
	return s
}

// Lanes returns the elements in a vector.
func (s *Set[T]) Lanes() int { return s.vectorBytes / scalar.Size[T]() }

// first returns the address of x's first element, and panics unless x has n elements. Kernels keep no pointer, so the
// address is hidden from escape analysis, and x may stay on a stack.
func first[T any](x []T, n int) *T {
	if uint(n) > uint(len(x)) {
		panic("ballast: operand too short for its kernel")
	}
	return (*T)(stack.Hide(unsafe.Pointer(unsafe.SliceData(x))))
}

// address returns that of x[i], as first does.
func address[T any](x []T, i int) *T { return (*T)(stack.Hide(unsafe.Pointer(&x[i]))) }

// variant is a flag as an index into a list of kernels.
func variant(flag bool) int {
	if flag {
		return 1
	}
	return 0
}

// InstructionSet is a Family that some machines can run.
type InstructionSet struct {
	Name string
	// Family is nil where this build or this CPU cannot run it, and Missing then says why.
	Family  *Family
	Missing string
}

// InstructionSets lists every instruction set, best first. The last, "portable", runs anywhere.
func InstructionSets() []InstructionSet {
	sets := []InstructionSet{{Name: "avx512"}, {Name: "avx2"}, {Name: "neon"}}
	for i := range sets {
		sets[i].Family, sets[i].Missing = assembly(sets[i].Name)
	}
	return append(sets, InstructionSet{Name: "portable", Family: &portable})
}

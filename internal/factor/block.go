// Package factor holds the factorisations, each written once for the four types, on package dense and the slab kernels.
// They trust their arguments: package lapack checks them.
//
// Each one halves its columns until they fit a slab, so that nearly all the work is in matrix products. Every cut depends
// only on the shape, so no result depends on the thread count. ᴴ is the conjugate transpose, and ᵀ for real types.
package factor

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// Block is a row-major matrix without its dimensions. It has few enough fields to stay in registers.
type Block[T scalar.Number] struct {
	Data   []T
	Stride int
}

// BlockOf returns the matrix whose rows start stride apart.
func BlockOf[T scalar.Number](data []T, stride int) Block[T] { return Block[T]{data, stride} }

// From returns the block that starts at element (i, j). That may be just outside, for a block without elements.
func (b Block[T]) From(i, j int) Block[T] {
	return Block[T]{b.Data[min(i*b.Stride+j, len(b.Data)):], b.Stride}
}

// At returns element (i, j).
func (b Block[T]) At(i, j int) T { return b.Data[i*b.Stride+j] }

// Set sets element (i, j).
func (b Block[T]) Set(i, j int, x T) { b.Data[i*b.Stride+j] = x }

// Row returns the first n elements of row i.
func (b Block[T]) Row(i, n int) []T { return b.Data[i*b.Stride:][:n] }

// StrideFor returns the stride for a matrix that Ballast lays out itself. A row is whole cache lines, and a long row an odd
// number of them, so that a column does not crowd into a few sets of the cache. Many short rows get no padding.
func StrideFor[T scalar.Number](rows, cols int) int {
	line := kernel.LineLength[T]()
	lines := span.CeilDiv(cols, line)
	if lines > 4 {
		lines |= 1
	}
	if cols <= 1 || rows > tuning.PaddedRows && lines*line > cols+cols/4 {
		return cols
	}
	return lines * line
}

// Borrow returns a matrix of unspecified values in scratch memory, which must be released.
func Borrow[T scalar.Number](rows, cols int) Block[T] {
	stride := StrideFor[T](rows, cols)
	return Block[T]{scratch.Get[T](rows * stride), stride}
}

// BorrowZeros is Borrow for a matrix of zeros, padding and all.
func BorrowZeros[T scalar.Number](rows, cols int) Block[T] {
	b := Borrow[T](rows, cols)
	zero(b.Data)
	return b
}

// Release gives back a matrix that was borrowed, or one without Data.
func (b Block[T]) Release() { scratch.Put(b.Data) }

// firstHalf returns where to cut n columns in two: near the middle, and after a whole number of slabs.
func firstHalf[T scalar.Number](n int) int {
	return span.RoundUp(span.CeilDiv(n, 2), kernel.LineLength[T]())
}

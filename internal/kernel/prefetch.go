package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// PrefetchAt starts to bring x[j] into cache for each j of index, which may be out of range.
func (s *Set[T]) PrefetchAt(index []int32, x []T) {
	s.prefetchAt(len(index), first(index, 0), first(x, 0))
}

// PrefetchRows starts to bring the selected rows of a CSR matrix into cache.
func (s *Set[T]) PrefetchRows(selected []int32, rowPtr []int64, index []int32, values []T) {
	s.prefetchRows(len(selected), first(selected, 0), len(rowPtr)-1, first(rowPtr, 1), first(index, 0), first(values, 0))
}

// Recast returns x's memory as numbers of another type of the same size, for a prefetch.
func Recast[D scalar.Float, E int32 | int64](x []E) []D {
	return unsafe.Slice((*D)(unsafe.Pointer(unsafe.SliceData(x))), uintptr(len(x))*unsafe.Sizeof(E(0))/unsafe.Sizeof(D(0)))
}

// Warm brings x into cache, by reading an element of each line in order. Its result only keeps those reads from being removed.
//
//go:noinline
func Warm[E scalar.Float | int32](x []E) (sum E) {
	for i := 0; i < len(x); i += 64 / int(unsafe.Sizeof(sum)) {
		sum += x[i]
	}
	return sum
}

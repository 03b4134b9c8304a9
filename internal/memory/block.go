// Package memory deals in raw memory for the packages that may not: blocks outside the Go heap, and overlap.
package memory

import (
	"fmt"
	"runtime"
	"unsafe"
)

// Block is memory that the garbage collector does not count, where the operating system allows that.
// On the heap, every long-lived byte would let the heap grow by another before a collection.
type Block struct {
	// Bytes is valid until Free, and only while the Block itself is reachable.
	Bytes   []byte
	cleanup runtime.Cleanup
}

// NewBlock returns size > 0 zeros. They take memory only once they are touched.
func NewBlock(size int) (*Block, error) {
	bytes, err := allocate(size)
	if err != nil {
		return nil, fmt.Errorf("allocating %d bytes: %w", size, err)
	}
	if size >= hugeBytes {
		adviseHugePages(bytes)
	}
	b := &Block{Bytes: bytes}
	b.cleanup = runtime.AddCleanup(b, func(bytes []byte) { _ = release(bytes) }, bytes)
	return b, nil
}

// Trim gives back the whole pages after the first n bytes, where the system allows that. They may be written again.
func (b *Block) Trim(n int) { discard(b.Bytes, n) }

// Free gives the memory back. Call it once.
func (b *Block) Free() error {
	b.cleanup.Stop()
	bytes := b.Bytes
	b.Bytes = nil
	return release(bytes)
}

// As returns as many elements as fit in bytes, which must be aligned for them. E must hold no pointer.
func As[E any](bytes []byte) []E {
	count := uintptr(len(bytes)) / unsafe.Sizeof(*new(E))
	if count == 0 {
		return nil // a *E here would reach past the allocation
	}
	return unsafe.Slice((*E)(unsafe.Pointer(unsafe.SliceData(bytes))), count)
}

// BytesOf returns the memory of x.
func BytesOf[E any](x []E) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), uintptr(len(x))*unsafe.Sizeof(*new(E)))
}

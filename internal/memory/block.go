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
	// Floats is valid until Free, and only while the Block itself is reachable.
	Floats  []float64
	bytes   []byte
	cleanup runtime.Cleanup
}

// NewBlock returns n > 0 zeros.
func NewBlock(n int) (*Block, error) {
	bytes, err := allocate(8 * n)
	if err != nil {
		return nil, fmt.Errorf("allocating %d bytes: %w", 8*n, err)
	}
	b := &Block{Floats: unsafe.Slice((*float64)(unsafe.Pointer(&bytes[0])), n), bytes: bytes}
	b.cleanup = runtime.AddCleanup(b, func(bytes []byte) { _ = release(bytes) }, bytes)
	return b, nil
}

// Free gives the memory back. Call it once.
func (b *Block) Free() error {
	b.cleanup.Stop()
	bytes := b.bytes
	b.Floats, b.bytes = nil, nil
	return release(bytes)
}

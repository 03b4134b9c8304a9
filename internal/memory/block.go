// Package memory deals in raw memory for the packages that may not: blocks outside the Go heap, and overlap.
package memory

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync/atomic"
	"unsafe"
)

// ErrRefused means that the system would not map memory, as under a limit on the address space.
var ErrRefused = errors.New("the system refused the memory")

// mappings counts the blocks that are outside the heap.
var mappings atomic.Int64

// Block is memory that the garbage collector does not count, where the operating system allows that.
// On the heap, every long-lived byte would let the heap grow by another before a collection.
type Block struct {
	// Bytes is valid until Free, and only while the Block itself is reachable.
	Bytes    []byte
	isMapped bool
	cleanup  runtime.Cleanup
}

// NewBlock returns size > 0 zeros. They take memory only once they are touched.
func NewBlock(size int) (*Block, error) {
	bytes, err := allocate(size)
	if err != nil {
		return nil, fmt.Errorf("allocating %d bytes: %w: %w", size, ErrRefused, err)
	}
	if mappings.Add(1); size >= hugeBytes {
		adviseHugePages(bytes)
	}
	b := &Block{Bytes: bytes, isMapped: true}
	b.cleanup = runtime.AddCleanup(b, func(bytes []byte) { _ = unmap(bytes) }, bytes)
	return b, nil
}

// NewOptionalBlock is [NewBlock] for a caller that can do without it. It leaves address space for those that cannot, and
// for the Go runtime, which dies when it is refused.
func NewOptionalBlock(size int) (*Block, error) {
	if err := probe(int64(size), 2*runtimeMargin); err != nil {
		return nil, err
	}
	return NewBlock(size)
}

// NewHeapBlock returns a block on the Go heap, whose memory is given back only by a collection.
func NewHeapBlock(size int) *Block { return &Block{Bytes: BytesOf(make([]uint64, (size+7)/8))[:size]} }

// MappingsAreScarce reports whether to put on the heap what can go there. Linux allows a process 65,530 mappings, and a
// trimmed block counts as two.
func MappingsAreScarce() bool { return mappings.Load() >= 16<<10 }

// Trim gives back the whole pages after the first n bytes, where the system allows that. They may be written again.
func (b *Block) Trim(n int) {
	if b.isMapped {
		discard(b.Bytes, n)
	}
}

// Free gives the memory back. Call it once.
func (b *Block) Free() error {
	bytes := b.Bytes
	if b.Bytes = nil; !b.isMapped {
		return nil
	}
	b.cleanup.Stop()
	return unmap(bytes)
}

func unmap(bytes []byte) error {
	mappings.Add(-1)
	return release(bytes)
}

// runtimeMargin is the address space that the Go runtime takes to add one aligned arena to its heap.
const runtimeMargin = 128 << 20

// Probe returns [ErrRefused] if the Go heap could not grow by a large number of bytes. It maps them and lets them go,
// which costs microseconds, since they are never touched.
func Probe(bytes int64) error {
	if bytes < hugeBytes {
		return nil
	}
	return probe(bytes, runtimeMargin)
}

func probe(bytes, margin int64) error {
	if bytes > math.MaxInt-margin {
		return fmt.Errorf("allocating %d bytes: %w: they exceed the address space", bytes, ErrRefused)
	}
	if err := tryMapping(int(bytes + margin)); err != nil {
		return fmt.Errorf("allocating %d bytes: %w: %w", bytes, ErrRefused, err)
	}
	return nil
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

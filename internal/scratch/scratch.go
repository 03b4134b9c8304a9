// Package scratch lends working memory, so that steady-state calls allocate nothing.
// The garbage collector takes back what stays unused for two cycles.
package scratch

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/stack"
)

const cacheLine = 64

type element interface {
	scalar.Number | int | int32 | byte
}

func size[T element]() int { return int(unsafe.Sizeof(*new(T))) }

// Class c holds blocks of 1<<c bytes. Go aligns such a block to its size, up to a page.
var classes [bits.UintSize]sync.Pool

// A sync.Pool has a slot for each P that no other P can take from. Goroutines wander between Ps, so with many cores and
// few threads every P would come to hold a block of its own. For large blocks a filler takes that slot, and the block goes
// where any P finds it.
const leastSharedClass = 15

var filler = new(byte)

// Get returns n elements with unspecified values, starting on a cache line.
func Get[T element](n int) []T {
	class := bits.Len(uint(max(n*size[T](), cacheLine) - 1))
	block, _ := classes[class].Get().(*byte)
	for block == filler {
		block, _ = classes[class].Get().(*byte)
	}
	if block == nil {
		zeros := make([]byte, 1<<class)
		memory.Prefault(zeros[:n*size[T]()])
		block = unsafe.SliceData(zeros)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(block)), 1<<class/size[T]())[:n]
}

// Put gives back a slice from Get, or nil. That is on the heap already, so it need not make its neighbours in a
// caller's struct escape.
func Put[T element](s []T) {
	if s == nil {
		return
	}
	class := bits.Len(uint(cap(s)*size[T]() - 1))
	if class >= leastSharedClass {
		classes[class].Put(filler)
	}
	classes[class].Put((*byte)(stack.Hide(unsafe.Pointer(unsafe.SliceData(s)))))
}

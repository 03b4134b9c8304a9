//go:build (amd64 || arm64) && !purego && !noasm

package stack

import (
	"fmt"
	"math/bits"
	"unsafe"
)

// low and high read the first two words of the runtime's record of this goroutine. Nothing promises that those are the
// stack's bounds, hence verify.
func low() uintptr
func high() uintptr

// HoldsOperands reports whether a kernel's operand can stay on the stack.
const HoldsOperands = true

// HideSlice is Hide for an operand that is passed through a func value. The callee must not keep it.
func HideSlice[T any](x []T) (hidden []T) {
	type header struct {
		data             unsafe.Pointer
		length, capacity int
	}
	*(*header)(unsafe.Pointer(&hidden)) = header{Hide(unsafe.Pointer(unsafe.SliceData(x))), len(x), len(x)}
	return hidden
}

// WordsWithin returns a bit for each of the first 64 words of *value that looks like an address in this goroutine's
// stack. An integer or stale padding may look like one too.
func WordsWithin[T any](value *T) uint64 {
	return wordsWithin(unsafe.Slice((*uintptr)(unsafe.Pointer(value)), unsafe.Sizeof(*value)/WordSize))
}

// wordsWithin makes no call that could move the stack, so the bounds and the words are of one moment.
//
//go:nosplit
//go:noinline
//go:norace
func wordsWithin(words []uintptr) (found uint64) {
	from, to := low(), high()
	for i, word := range words {
		if from <= word && word < to {
			found |= 1 << i
		}
	}
	return found
}

// verify returns an error if this version of Go does not keep a stack's bounds where this package reads them.
func verify() error {
	var local byte
	from, to, onStack := moment(&local)
	return checkBounds(from, to, onStack, uintptr(unsafe.Pointer(onHeap)))
}

var onHeap = func() *byte {
	p := new(byte)
	Escape(p)
	return p
}()

// moment returns the bounds, and where p points, with no move of the stack between them.
//
//go:nosplit
//go:noinline
//go:norace
func moment(p *byte) (from, to, address uintptr) { return low(), high(), uintptr(unsafe.Pointer(p)) }

// checkBounds tests what is true of every goroutine's stack: it holds a local variable and nothing of the heap's, and
// its size is a power of two. The guard that follows the bounds in the runtime's record would fail the last.
func checkBounds(from, to, local, heap uintptr) error {
	holds := func(address uintptr) bool { return from <= address && address < to }
	if !holds(local) || holds(heap) || bits.OnesCount(uint(to-from)) != 1 {
		return fmt.Errorf("this version of Go gives [%#x, %#x) as the bounds of a stack with a variable at %#x", from, to, local)
	}
	return nil
}

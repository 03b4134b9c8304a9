// Package stack keeps callers' operands on their goroutine's stack.
//
// A pointer passed through a func value, or to another goroutine, makes the compiler move its target to the heap,
// even for a call too small ever to be threaded. Ballast hides such pointers from escape analysis instead,
// and asks at run time whether other goroutines may see them.
package stack

import "unsafe"

// WordSize is the bytes in a pointer.
const WordSize = unsafe.Sizeof(uintptr(0))

// LayoutError is nil if the stack's bounds can be read. Otherwise no job may leave its goroutine. It is set before
// the selection of a backend, which reports it, because the file readers use threads without one.
var LayoutError = verify()

// Hide returns p, out of sight of escape analysis. Unless p is on the heap, the result must not outlive it or leave
// its goroutine.
//
// It is the runtime's own idiom, a round trip through uintptr with no call between. Reading the integer back through
// memory instead would leave the compiler unaware that the result is a pointer. The type parameter is there because
// go vet has no other way to accept one such conversion.
//
//go:nosplit
//go:nocheckptr
func Hide[P ~unsafe.Pointer](p P) P {
	address := uintptr(p)
	return P(address)
}

// never is always nil, which the compiler cannot know.
var never func(any)

// Escape does nothing, but makes the compiler put all that value points to on the heap.
func Escape[T any](value T) {
	if never != nil {
		never(value)
	}
}

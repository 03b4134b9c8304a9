// Package stack keeps callers' operands on their goroutine's stack.
//
// A pointer passed through a func value, or to another goroutine, makes the compiler move its target to the heap,
// even for a call too small ever to be threaded. Ballast hides such pointers from escape analysis instead,
// and asks at run time whether other goroutines may see them.
package stack

import "unsafe"

// Hide returns p, out of sight of escape analysis. The result must not outlive p or leave its goroutine.
//
//go:nosplit
//go:nocheckptr
func Hide(p unsafe.Pointer) unsafe.Pointer {
	address := uintptr(p)
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

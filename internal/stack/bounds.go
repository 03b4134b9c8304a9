//go:build (amd64 || arm64) && !purego && !noasm

package stack

import "unsafe"

func low() uintptr
func high() uintptr

// Shareable reports whether a copy of *value may go to another goroutine: whether none of its words points into
// this goroutine's stack, which can move.
func Shareable[T any](value *T) bool {
	return outside(unsafe.Slice((*uintptr)(unsafe.Pointer(value)), unsafe.Sizeof(*value)/unsafe.Sizeof(uintptr(0))))
}

func outside(words []uintptr) bool {
	for {
		from, to, shareable := low(), high(), true
		for _, word := range words {
			shareable = shareable && (word < from || word >= to)
		}
		if from == low() && to == high() { // else the stack moved meanwhile
			return shareable
		}
	}
}

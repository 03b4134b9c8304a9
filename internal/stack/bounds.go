//go:build (amd64 || arm64) && !purego && !noasm

package stack

import (
	"reflect"
	"unsafe"
)

func low() uintptr
func high() uintptr

const wordSize = unsafe.Sizeof(uintptr(0))

// HoldsOperands reports whether a kernel's operand can stay on the stack.
const HoldsOperands = true

// Shareable reports whether a copy of *value may go to another goroutine: whether none of its pointers points into
// this goroutine's stack, which can move.
func Shareable[T any](value *T) bool {
	words := unsafe.Slice((*uintptr)(unsafe.Pointer(value)), unsafe.Sizeof(*value)/wordSize)
	for {
		from, to, shareable := low(), high(), true
		for i, word := range words {
			// The padding beside a bool often holds a stale stack address.
			if from <= word && word < to && mayPoint(reflect.TypeFor[T](), uintptr(i)*wordSize) {
				shareable = false
			}
		}
		if from == low() && to == high() { // else the stack moved meanwhile
			return shareable
		}
	}
}

// mayPoint reports whether the word at an offset into a t can hold a pointer.
func mayPoint(t reflect.Type, offset uintptr) bool {
	if t.Kind() != reflect.Struct {
		return t.Size() >= wordSize
	}
	for i := range t.NumField() {
		if field := t.Field(i); field.Offset <= offset && offset < field.Offset+field.Type.Size() {
			return mayPoint(field.Type, offset-field.Offset)
		}
	}
	return false
}

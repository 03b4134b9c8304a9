//go:build !(amd64 || arm64) || purego || noasm

package stack

// HoldsOperands reports whether a kernel's operand can stay on the stack. Here, each one escapes to the heap.
const HoldsOperands = false

// Shareable reports whether a copy of *value may go to another goroutine. Without assembly the stack's bounds are
// unknown, so it makes the compiler put all that *value points to on the heap.
func Shareable[T any](value *T) bool {
	Escape(*value)
	return true
}

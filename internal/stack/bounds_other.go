//go:build !(amd64 || arm64) || purego || noasm

package stack

// HoldsOperands reports whether a kernel's operand can stay on the stack. Here, each one escapes to the heap.
const HoldsOperands = false

// HideSlice hides nothing here.
func HideSlice[T any](x []T) []T { return x }

// WordsWithin finds no address in the stack. Without assembly the stack's bounds are unknown, so it makes the compiler
// put all that *value points to on the heap.
func WordsWithin[T any](value *T) uint64 {
	Escape(*value)
	return 0
}

// verify has nothing to check.
func verify() error { return nil }

//go:build !(amd64 || arm64) || purego || noasm

package stack

// escape is always nil, which the compiler cannot know.
var escape func(any)

// Shareable reports whether a copy of *value may go to another goroutine. Without assembly the stack's bounds are
// unknown, so it makes the compiler put all that *value points to on the heap.
func Shareable[T any](value *T) bool {
	if escape != nil {
		escape(*value)
	}
	return true
}

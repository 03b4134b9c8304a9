package memory

import "unsafe"

// hugeBytes is the size from which an array is sure to cover a whole huge page.
const hugeBytes = 4 << 20

// Make returns n zeros on the heap, for a caller that will soon touch them all. Where the system gives huge pages only
// on request, it asks for them: with small ones, page faults and address translation cost more than the work.
func Make[T any](n int) []T {
	array := make([]T, n)
	if size := uintptr(n) * unsafe.Sizeof(array[0]); size >= hugeBytes {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&array[0])), size))
	}
	return array
}

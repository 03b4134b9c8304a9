package memory

import (
	"strings"
	"unsafe"
)

// hugeBytes is the size from which an array is sure to cover a whole huge page.
const hugeBytes = 2 * hugePage

const hugePage = 2 << 20

// Make returns n zeros on the heap, for a caller that will soon touch them all.
func Make[T any](n int) []T {
	array := make([]T, n)
	Prefault(BytesOf(array))
	return array
}

// Prefault backs new zeros on the heap with huge pages, if they are many and the system gives those only on request.
// With small pages, faults and address translation can cost more than the work.
func Prefault(zeros []byte) {
	if len(zeros) >= hugeBytes {
		advised := requestHugePages(zeros)
		for i := 0; i < len(advised); i += hugePage {
			advised[i] = 0
		}
		withdrawHugePages(advised)
	}
}

// Fill is [Prefault] for a caller that writes all of a new array at once. Each page is then still in cache from being cleared.
func Fill(array []byte, write func() error) error {
	if len(array) >= hugeBytes {
		defer withdrawHugePages(requestHugePages(array))
	}
	return write()
}

// Unset returns n elements on the heap with unspecified values, for a caller that will write them all within [Fill]. The runtime
// would clear a large array on one thread, which can take as long as the rest of the work. T must hold no pointer.
func Unset[T any](n int) []T {
	bytes := n * int(unsafe.Sizeof(*new(T)))
	if bytes < hugePage/8 {
		return make([]T, n)
	}
	var b strings.Builder // which has the standard library's one way to allocate without clearing
	b.Grow(bytes)
	b.WriteByte(0)
	return As[T](unsafe.Slice(unsafe.StringData(b.String()), bytes))
}

package memory

// hugeBytes is the size from which an array is sure to cover a whole huge page.
const hugeBytes = 4 << 20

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
		prefaultHugePages(zeros)
	}
}

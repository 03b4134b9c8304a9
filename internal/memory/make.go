package memory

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

// Fill is [Prefault] for a caller that writes all the zeros at once. Each page is then still in cache from being cleared.
func Fill(zeros []byte, write func() error) error {
	if len(zeros) >= hugeBytes {
		defer withdrawHugePages(requestHugePages(zeros))
	}
	return write()
}

package dataset

import (
	"fmt"
	"math"
	"runtime/debug"
)

const (
	gibibyte           = 1 << 30
	defaultMemoryLimit = 16 * gibibyte
	// weightCopies is the solver's eight vectors, and an allowance for the operator's accumulators.
	weightCopies = 10
)

// CheckMemory refuses a fit that would outgrow GOMEMLIMIT, or defaultMemoryLimit where that is unset.
// A Go program cannot recover from a failed allocation, and one stray index can ask for terabytes.
func CheckMemory(rows, cols, classes int, entries float64) error {
	limit := debug.SetMemoryLimit(-1)
	if limit == math.MaxInt64 {
		limit = defaultMemoryLimit
	}
	limit = min(limit, math.MaxInt)

	const entryBytes, rowBytes, floatBytes = 12, 12, 8
	data := entryBytes*entries + rowBytes*float64(rows)
	width, kind := float64(classes), fmt.Sprintf(" with %d classes", classes)
	if classes <= 2 {
		width, kind = 1, ""
	}
	fit := floatBytes * width * (float64(rows) + weightCopies*float64(cols))
	if data+fit > float64(limit) {
		return fmt.Errorf("%d rows × %d columns%s need about %.3g GiB of memory, "+
			"but the limit is %.3g GiB (GOMEMLIMIT sets it)", rows, cols, kind, (data+fit)/gibibyte, float64(limit)/gibibyte)
	}
	return nil
}

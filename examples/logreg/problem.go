package main

import (
	"fmt"
	"math"
	"runtime/debug"

	"github.com/ballast/ballast/blas/sparse"
)

// problem is a training set. Row i of x belongs to class labels[i], counted from 0.
type problem struct {
	x       *sparse.CSR[float64]
	labels  []int32
	classes int
}

const (
	gibibyte           = 1 << 30
	defaultMemoryLimit = 16 * gibibyte
	// weightCopies is the solver's seven vectors, and an allowance for the operator's accumulators.
	weightCopies = 9
)

// checkMemory refuses a fit that would outgrow GOMEMLIMIT, or defaultMemoryLimit where that is unset.
// A Go program cannot recover from a failed allocation, and one stray index can ask for terabytes.
func checkMemory(rows, cols, classes int, entries float64) error {
	limit := debug.SetMemoryLimit(-1)
	if limit == math.MaxInt64 {
		limit = defaultMemoryLimit
	}
	limit = min(limit, math.MaxInt)

	const entryBytes, rowBytes, floatBytes = 12, 12, 8
	data := entryBytes*entries + rowBytes*float64(rows)
	fit := floatBytes * float64(weightColumns(classes)) * (float64(rows) + weightCopies*float64(cols))
	if data+fit > float64(limit) {
		return fmt.Errorf("%d rows × %d columns with %d classes need about %.3g GiB of memory, "+
			"but the limit is %.3g GiB (GOMEMLIMIT sets it)", rows, cols, classes, (data+fit)/gibibyte, float64(limit)/gibibyte)
	}
	return nil
}

package rowblock

import (
	"math"

	"github.com/ballast/ballast/internal/tuning"
)

// pattern is what a block's structure lets a product with a vector do.
type pattern struct {
	// A block whose row i has exactly the columns from bandStart+i to bandStart+i+bandWidth−1 needs no indices.
	bandStart, bandWidth int32
	// A block is scattered if its columns are too far apart for the vector's elements to be in cache.
	scattered bool
}

const (
	samples = 16
)

func patternOf(rowPtr []int64, index []int32, cols int) pattern {
	entries := index[rowPtr[0]:rowPtr[len(rowPtr)-1]]
	if width := rowPtr[1] - rowPtr[0]; len(rowPtr) > tuning.LeastBandRows && width >= tuning.LeastBandWidth {
		// The band kernels read no index, so one that is out of range must be left for the sparse kernels to report.
		first, height := int64(entries[0]), int64(len(rowPtr)-1)
		if first >= 0 && first+height-1+width <= int64(cols) && isBand(rowPtr, index, first, width) {
			return pattern{bandStart: int32(first), bandWidth: int32(width)}
		}
	}
	least, most := int32(math.MaxInt32), int32(0)
	for e := 0; e < len(entries); e += len(entries)/samples + 1 {
		least, most = min(least, entries[e]), max(most, entries[e])
	}
	return pattern{scattered: most-least > tuning.CachedColumns}
}

// isBand looks only at the ends of each row, because its columns increase.
func isBand(rowPtr []int64, index []int32, first, width int64) bool {
	for i, start := range rowPtr[:len(rowPtr)-1] {
		if column := first + int64(i); rowPtr[i+1]-start != width || int64(index[start]) != column || int64(index[start+width-1]) != column+width-1 {
			return false
		}
	}
	return true
}

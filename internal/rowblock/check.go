package rowblock

import (
	"errors"
	"slices"
)

// ErrChanged is the error for row pointers or indices that were valid once, and are no longer.
var ErrChanged = errors.New("row pointers or column indices are out of order or out of range")

// RowsPerScan keeps the indices of short rows in cache between the two passes of [CheckIndices].
const RowsPerScan = 1024

// Intact reports whether a matrix still has the structure of a CSR. It reads every pointer and every index.
func Intact(rowPtr []int64, index []int32, cols int) bool {
	rows := len(rowPtr) - 1
	for first := 0; first < rows; first += RowsPerScan {
		if sorted, _ := CheckIndices(rowPtr[first:min(first+RowsPerScan, rows)+1], index, cols); !sorted {
			return false
		}
	}
	return rowPtr[0] == 0 && rowPtr[rows] == int64(len(index))
}

// PointersIntact reports whether row pointers still run from 0 to entries, and never decrease.
func PointersIntact(rowPtr []int64, entries int) bool {
	return rowPtr[0] == 0 && rowPtr[len(rowPtr)-1] == int64(entries) && slices.IsSorted(rowPtr)
}

// InRange reports whether every index is in [0, cols). It ignores their order, and is several times as fast as
// [CheckIndices], since it takes two at a time: an index is bad if it has its top bit set, or gets it by adding 2³¹ − cols.
func InRange(index []int32, cols int) bool {
	const both, top = 1<<32 + 1, 1 << 31
	bias, bad := both*(top-uint64(cols)), uint64(0)
	pair := func(low, high int32) uint64 {
		word := uint64(uint32(low)) | uint64(uint32(high))<<32
		return word | (word + bias) // only an index that is bad already can carry into its neighbour
	}
	for ; len(index) >= 8; index = index[8:] {
		bad |= pair(index[0], index[1]) | pair(index[2], index[3]) | pair(index[4], index[5]) | pair(index[6], index[7])
	}
	for _, j := range index {
		bad |= pair(j, j)
	}
	return bad&(both*top) == 0
}

// CheckIndices reports whether the indices of some rows are in [0, cols), and increase strictly within each row.
// bad is the first entry that is out of range, or −1. Rows whose pointers decrease, or leave index, are not sorted.
//
// A loop over each row would mispredict a branch at every row's end. So the indices are scanned as one
// run: the rows are sorted exactly when every descent in that run falls at the start of a row.
func CheckIndices(rowPtr []int64, index []int32, cols int) (sorted bool, bad int64) {
	from, to := rowPtr[0], rowPtr[len(rowPtr)-1]
	if from < 0 || to < from || to > int64(len(index)) {
		return false, -1
	}
	descents, at := scanIndices(index[from:to], uint32(cols))
	if at >= 0 {
		return false, from + int64(at)
	}
	return descents == descentsBetweenRows(from, rowPtr[1:], index), -1
}

// scanIndices counts the indices that are no greater than the one before.
// It stops at the first that is outside [0, limit) and returns its position as bad, which is otherwise -1.
// Inlined, its loop would keep the counters on the stack.
//
//go:noinline
func scanIndices(indices []int32, limit uint32) (descents, bad int) {
	previous := int32(-1)
	for k, index := range indices {
		if uint32(index) >= limit {
			return 0, k
		}
		if index <= previous {
			descents++
		}
		previous = index
	}
	return descents, -1
}

// descentsBetweenRows counts the rows whose first index is no greater than the last index of the rows before.
// It returns −1 if the rows' ends decrease, or leave colIdx.
func descentsBetweenRows(start int64, ends []int64, colIdx []int32) (descents int) {
	previous := int32(-1)
	for _, end := range ends {
		if start == end {
			continue
		}
		if end < start || end > int64(len(colIdx)) {
			return -1
		}
		if colIdx[start] <= previous {
			descents++
		}
		start, previous = end, colIdx[end-1]
	}
	return descents
}

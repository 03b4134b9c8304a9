package rowblock

// CheckIndices reports whether the indices of some rows are in [0, cols), and increase strictly within each row.
// bad is the first entry that is out of range, or −1.
//
// A loop over each row would mispredict a branch at every row's end. So the indices are scanned as one
// run: the rows are sorted exactly when every descent in that run falls at the start of a row.
func CheckIndices(rowPtr []int64, index []int32, cols int) (sorted bool, bad int64) {
	descents, at := scanIndices(index[rowPtr[0]:rowPtr[len(rowPtr)-1]], uint32(cols))
	if at >= 0 {
		return false, rowPtr[0] + int64(at)
	}
	return descents == descentsBetweenRows(rowPtr, index), -1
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
func descentsBetweenRows(rowPtr []int64, colIdx []int32) (descents int) {
	start, previous := rowPtr[0], int32(-1)
	for _, end := range rowPtr[1:] {
		if start == end {
			continue
		}
		if colIdx[start] <= previous {
			descents++
		}
		start, previous = end, colIdx[end-1]
	}
	return descents
}

package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// entriesOf returns the indices and values of a row, or false if its pointers are out of range.
func entriesOf[T any](row uint16, rowPtr *int64, index *int32, values *T, entries int) ([]int32, []T, bool) {
	from, to := uint64(*at(rowPtr, int(row))), uint64(*at(rowPtr, int(row)+1))
	if to > uint64(entries) || from >= to {
		return nil, nil, false
	}
	return unsafe.Slice(at(index, int(from)), to-from), unsafe.Slice(at(values, int(from)), to-from), true
}

func gatherColumn[T scalar.Float](rows int, order *uint16, rowPtr *int64, index *int32, values *T, entries, cols, _, _ int,
	dense *T, _ int, z *T, _, _ int,
) bool {
	v := unsafe.Slice(dense, cols)
	for _, row := range unsafe.Slice(order, rows) {
		columns, x, ok := entriesOf(row, rowPtr, index, values, entries)
		if !ok {
			return false
		}
		sum := *at(z, int(row))
		for e, j := range columns {
			if uint(j) >= uint(len(v)) {
				return false
			}
			sum += x[e] * v[j]
		}
		*at(z, int(row)) = sum
	}
	return true
}

func scatterColumn[T scalar.Float](rows int, order *uint16, rowPtr *int64, index *int32, values *T, entries, cols, _, _ int,
	dense *float64, _ int, z *float64, _, _ int,
) bool {
	sums := unsafe.Slice(dense, cols)
	for _, row := range unsafe.Slice(order, rows) {
		columns, x, ok := entriesOf(row, rowPtr, index, values, entries)
		if !ok {
			return false
		}
		factor := *at(z, int(row))
		for e, j := range columns {
			if uint(j) >= uint(len(sums)) {
				return false
			}
			sums[j] += float64(x[e]) * factor
		}
	}
	return true
}

// panel returns the kernel that, for each entry, adds a multiple of the dense row to the row of Z, or the reverse.
func panel[T, D scalar.Float](firstLanes int, toDense bool) sparseKernel[T, D] {
	return func(rows int, order *uint16, rowPtr *int64, index *int32, values *T, entries, cols, _, _ int,
		dense *D, denseStride int, z *D, zStride, lastLanes int,
	) bool {
		for _, row := range unsafe.Slice(order, rows) {
			columns, x, ok := entriesOf(row, rowPtr, index, values, entries)
			if !ok {
				return false
			}
			for e, j := range columns {
				if uint(j) >= uint(cols) {
					return false
				}
				from, to := at(dense, int(j)*denseStride), at(z, int(row)*zStride)
				if toDense {
					from, to = to, from
				}
				axpy(firstLanes+lastLanes, D(x[e]), from, to)
			}
		}
		return true
	}
}

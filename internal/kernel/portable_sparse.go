package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

func entriesOf[T any](row Row, index *int32, values *T) ([]int32, []T) {
	return unsafe.Slice(at(index, int(row.Start)), row.Length), unsafe.Slice(at(values, int(row.Start)), row.Length)
}

func gatherColumn[T scalar.Float](n int, rows *Row, index *int32, values *T, cols, _, _, _ int,
	dense *T, _ int, z *T, _, _ int, fresh, _ bool,
) bool {
	v := unsafe.Slice(dense, cols)
	for _, row := range unsafe.Slice(rows, n) {
		columns, x := entriesOf(row, index, values)
		var sum T
		if !fresh {
			sum = *at(z, int(row.Number))
		}
		for e, j := range columns {
			if uint(j) >= uint(len(v)) {
				return false
			}
			sum += T(x[e] * v[j])
		}
		*at(z, int(row.Number)) = sum
	}
	return true
}

func scatterColumn[T, D scalar.Float](n int, rows *Row, index *int32, values *T, cols, _, _, _ int,
	dense *D, _ int, z *D, _, _ int, _, _ bool,
) bool {
	sums := unsafe.Slice(dense, cols)
	for _, row := range unsafe.Slice(rows, n) {
		columns, x := entriesOf(row, index, values)
		factor := *at(z, int(row.Number))
		for e, j := range columns {
			if uint(j) >= uint(len(sums)) {
				return false
			}
			sums[j] += D(D(x[e]) * factor)
		}
	}
	return true
}

// panel returns the kernel that, for each entry, adds a multiple of the dense row to the row of Z, or the reverse.
func panel[T, D scalar.Float](firstLanes int, toDense bool) sparseKernel[T, D] {
	return func(n int, rows *Row, index *int32, values *T, cols, _, _, _ int,
		dense *D, denseStride int, z *D, zStride, lastLanes int, fresh, _ bool,
	) bool {
		for _, row := range unsafe.Slice(rows, n) {
			if fresh && !toDense {
				clear(unsafe.Slice(at(z, int(row.Number)*zStride), firstLanes+lastLanes))
			}
			columns, x := entriesOf(row, index, values)
			for e, j := range columns {
				if uint(j) >= uint(cols) {
					return false
				}
				from, to := at(dense, int(j)*denseStride), at(z, int(row.Number)*zStride)
				if toDense {
					from, to = to, from
				}
				axpy(firstLanes+lastLanes, D(x[e]), from, to)
			}
		}
		return true
	}
}

func scatterTerms[T scalar.Float](firstLanes int) termKernel[T] {
	return func(n int, terms *Term[T], rows, cols int, dense *T, denseStride int, z *T, zStride, lastLanes int) bool {
		for _, t := range unsafe.Slice(terms, n) {
			if uint(t.Row) >= uint(rows) || uint(t.Column) >= uint(cols) {
				return false
			}
			if from, to := at(z, int(t.Row)*zStride), at(dense, int(t.Column)*denseStride); firstLanes+lastLanes == 1 {
				*to += T(t.Value * *from)
			} else {
				axpy(firstLanes+lastLanes, t.Value, from, to)
			}
		}
		return true
	}
}

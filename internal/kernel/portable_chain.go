package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

func rewritten[T scalar.Float](z T, perRow *T, row int, weighs, subtracts bool) T {
	switch {
	case weighs:
		return T(z * *at(perRow, row))
	case subtracts:
		return z - *at(perRow, row)
	}
	return z
}

func chainRows[T scalar.Float](m, n int, a *T, stride, gap int, v, sums, perRow *T, weighs, subtracts bool) {
	for i := range m {
		var z [4]T
		rows := at(a, i*stride)
		dotRows(len(z), n, 1, rows, gap*stride, 0, v, &z[0])
		for quarter := range z {
			z[quarter] = rewritten(z[quarter], perRow, i+quarter*gap, weighs, subtracts)
		}
		axpyRows(len(z), n, 1, rows, gap*stride, 0, &z[0], sums)
	}
}

func chainPacked[T scalar.Float, I packedIndex](n int, groups *Group, numbers *uint16, index *byte, values *T, _ uintptr, _ int,
	v *T, sums *float64, perRow *T, weighs, subtracts bool,
) {
	row, entry := 0, 0
	for _, g := range unsafe.Slice(groups, n) {
		for range g.Rows {
			columns, x := unsafe.Slice(at((*I)(unsafe.Pointer(index)), entry), g.Length), unsafe.Slice(at(values, entry), g.Length)
			z := rewritten(gatherRow(columns, x, 0, v), perRow, int(*at(numbers, row)), weighs, subtracts)
			scatterRow(columns, x, float64(z), sums)
			row, entry = row+1, entry+len(x)
		}
	}
}

func chainPaired[T scalar.Float, I packedIndex](n int, groups *Group, numbers *uint16, index *byte, values *T, _ uintptr, _ int,
	v *T, sums *float64, perRow *T, weighs, subtracts bool,
) {
	row, entry, step := 0, 0, 16/scalar.Size[T]()
	for _, g := range unsafe.Slice(groups, n) {
		for range g.Rows {
			columns, x := unsafe.Slice(at((*I)(unsafe.Pointer(index)), entry), g.Length), unsafe.Slice(at(values, entry), g.Length)
			var z T
			for e, j := range columns {
				z += T(x[e] * *at(v, step*int(j)))
			}
			z = rewritten(z, perRow, int(*at(numbers, row)), weighs, subtracts)
			for e, j := range columns {
				*at(sums, 2*int(j)) += float64(float64(x[e]) * float64(z))
			}
			row, entry = row+1, entry+len(x)
		}
	}
}

func chainListed[T scalar.Float](n int, rows *Row, index *int32, values *T, cols, _, _, _ int,
	v *T, sums *float64, perRow *T, weighs, subtracts bool,
) bool {
	for _, row := range unsafe.Slice(rows, n) {
		var z T
		number, alone := int(row.Number), Row{Start: row.Start, Length: row.Length}
		if !gatherColumn(1, &alone, index, values, cols, 0, 0, 0, v, 1, &z, 1, 1, true, false) {
			return false
		}
		factor := float64(rewritten(z, perRow, number, weighs, subtracts))
		if !scatterColumn(1, &alone, index, values, cols, 0, 0, 0, sums, 1, &factor, 1, 1, false, false) {
			return false
		}
	}
	return true
}

package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

type packedIndex interface{ uint8 | uint16 | uint32 }

// packedKernels lists a product's kernels for dense operands of type D, with the given lanes in a vector.
func packedKernels[T, D scalar.Float](lanes int, toDense bool) (kernels []packedKernel[T, D]) {
	for vectors := range mostVectors + 1 {
		kernels = append(kernels, packedPanel[T, D, uint8](vectors, lanes, toDense),
			packedPanel[T, D, uint16](vectors, lanes, toDense), packedPanel[T, D, uint32](vectors, lanes, toDense))
	}
	return kernels
}

// packedPanel returns the kernel that, for each entry, adds a multiple of the dense row to the row of Z, or the reverse.
func packedPanel[T, D scalar.Float, I packedIndex](vectors, lanes int, toDense bool) packedKernel[T, D] {
	return func(n int, groups *Group, numbers *uint16, index *byte, values *T, _ uintptr, _ int,
		dense *D, denseStride int, z *D, zStride, lastLanes int, fresh, _ bool,
	) {
		row, entry := 0, 0
		for _, g := range unsafe.Slice(groups, n) {
			for range g.Rows {
				columns, x := unsafe.Slice(at((*I)(unsafe.Pointer(index)), entry), g.Length), unsafe.Slice(at(values, entry), g.Length)
				rowOfZ := at(z, int(*at(numbers, row))*zStride)
				row, entry = row+1, entry+len(x)
				if fresh && !toDense {
					clear(unsafe.Slice(rowOfZ, max(vectors-1, 0)*lanes+lastLanes))
				}
				switch {
				case vectors > 0:
					for e, j := range columns {
						from, to := at(dense, int(j)*denseStride), rowOfZ
						if toDense {
							from, to = to, from
						}
						axpy((vectors-1)*lanes+lastLanes, D(x[e]), from, to)
					}
				case toDense:
					scatterRow(columns, x, *rowOfZ, dense)
				default:
					*rowOfZ = gatherRow(columns, x, *rowOfZ, dense)
				}
			}
		}
	}
}

func gatherRow[T, D scalar.Float, I packedIndex](columns []I, x []T, sum D, v *D) D {
	x = x[:len(columns)]
	for e, j := range columns {
		sum += D(D(x[e]) * *at(v, int(j)))
	}
	return sum
}

func scatterRow[T, D scalar.Float, I packedIndex](columns []I, x []T, factor D, sums *D) {
	x = x[:len(columns)]
	for e, j := range columns {
		*at(sums, int(j)) += D(D(x[e]) * factor)
	}
}

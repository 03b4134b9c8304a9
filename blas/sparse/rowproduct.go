package sparse

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
)

// rowProduct is one thread's workspace for products of a sparse row with B.
// Its inner loops stay calls, which lets the compiler keep their variables in registers.
type rowProduct[T blas.Float] struct {
	b       *CSR[T]
	columns *columnSet // empty between rows
	// Column j is in the row being counted if stamps[j] is stamp.
	stamp  uint32
	stamps []uint32
	_      [128]byte // threads share no cache line
}

func newRowProduct[T blas.Float](b *CSR[T]) *rowProduct[T] {
	return &rowProduct[T]{b: b, columns: newColumnSet(b.cols), stamps: memory.Make[uint32](b.cols)}
}

// count returns the number of columns in the selected rows of B.
//
//go:noinline
func (r *rowProduct[T]) count(selected []int32) (n int64) {
	if r.stamp++; r.stamp == 0 {
		clear(r.stamps)
		r.stamp = 1
	}
	stamp, stamps, rowPtr, colIdx := r.stamp, r.stamps, r.b.rowPtr, r.b.colIdx
	for _, k := range selected {
		for _, j := range colIdx[rowPtr[k]:rowPtr[k+1]] {
			n += int64(oneIf(stamps[j] != stamp))
			stamps[j] = stamp
		}
	}
	return n
}

// multiply sets result = x·B. result has the length that count gave.
func (r *rowProduct[T]) multiply(x, result Vector[T]) {
	// Writing in order brings the row into cache faster than the terms would, and faults a new page only once.
	clear(result.Indices)
	clear(result.Values)
	rowPtr, colIdx := r.b.rowPtr, r.b.colIdx
	for _, k := range x.Indices {
		r.columns.insert(colIdx[rowPtr[k]:rowPtr[k+1]])
	}
	used := r.columns.rank()
	for e, k := range x.Indices {
		from, to := rowPtr[k], rowPtr[k+1]
		addRow(r.columns, &result, x.Values[e], colIdx[from:to], r.b.values[from:to])
	}
	r.columns.clear(used)
}

//go:noinline
func addRow[T blas.Float](set *columnSet, result *Vector[T], factor T, columns []int32, values []T) {
	indices, sums, values := result.Indices, result.Values[:len(result.Indices)], values[:len(columns)]
	bitmap := set.levels[0]
	before := set.before[:len(bitmap)]
	for e, j := range columns {
		at := place(bitmap, before, j)
		indices[at] = j
		sums[at] += T(factor * values[e])
	}
}

package sparse

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
)

// denseRow is one thread's workspace for products of a sparse row with B.
type denseRow[T blas.Float] struct {
	b      *CSR[T]
	sorter bitSorter
	// Column j is in the current row if stamps[j] is stamp. Only then does sums[j] mean anything.
	stamp  uint32
	stamps []uint32
	sums   []T
	// The last row's columns in order, and the one that it met first.
	previous      []int32
	previousFirst int32
	sink          float64 // keeps the loads of fetch from being optimised away
	_             [128]byte
}

func newDenseRow[T blas.Float](b *CSR[T]) *denseRow[T] {
	return &denseRow[T]{b: b, sorter: newBitSorter(b.cols), stamps: memory.Make[uint32](b.cols), sums: memory.Make[T](b.cols)}
}

func (r *denseRow[T]) nextStamp() uint32 {
	if r.stamp++; r.stamp == 0 {
		clear(r.stamps)
		r.stamp = 1
	}
	return r.stamp
}

// count returns the number of columns in the selected rows of B.
func (r *denseRow[T]) count(selected []int32) (n int64) {
	stamp, stamps, rowPtr, colIdx := r.nextStamp(), r.stamps, r.b.rowPtr, r.b.colIdx
	for _, k := range selected {
		for _, j := range colIdx[rowPtr[k]:rowPtr[k+1]] {
			n += int64(oneIf(stamps[j] != stamp))
			stamps[j] = stamp
		}
	}
	return n
}

// multiply sets result = x·B. result has the length that count gave.
func (r *denseRow[T]) multiply(x, result Vector[T]) {
	r.nextStamp()
	rowPtr, unwritten := r.b.rowPtr, result.Indices
	for e, k := range x.Indices {
		from, to := rowPtr[k], rowPtr[k+1]
		unwritten = unwritten[r.add(x.Values[e], r.b.colIdx[from:to], r.b.values[from:to], unwritten):]
	}
	if len(result.Indices) > 0 {
		r.sort(result.Indices)
	}
	sums, values := r.sums, result.Values[:len(result.Indices)]
	for e, j := range result.Indices {
		values[e] = sums[j]
	}
}

// sort orders the current row's columns. On a grid, they are mostly those of the row before, all moved alike.
func (r *denseRow[T]) sort(columns []int32) {
	previous, shift := r.previous, columns[0]-r.previousFirst
	r.previous, r.previousFirst = columns, columns[0]
	if len(previous) != len(columns) || !r.hasAll(previous, shift) {
		r.sorter.sort(columns)
		return
	}
	for e, j := range previous {
		columns[e] = j + shift
	}
}

func (r *denseRow[T]) hasAll(columns []int32, shift int32) bool {
	stamp, stamps := r.stamp, r.stamps
	for _, j := range columns {
		if moved := uint(j + shift); moved >= uint(len(stamps)) || stamps[moved] != stamp {
			return false
		}
	}
	return true
}

// add adds a multiple of one row of B. It lists the columns that are new, and returns their number.
// It stays a call, which lets the compiler keep its variables in registers.
//
//go:noinline
func (r *denseRow[T]) add(factor T, columns []int32, values []T, list []int32) (n int) {
	stamp, stamps := r.stamp, r.stamps
	sums, values := r.sums[:len(stamps)], values[:len(columns)]
	for e, j := range columns {
		if term := factor * values[e]; stamps[j] == stamp {
			sums[j] += term
		} else {
			stamps[j], sums[j], list[n] = stamp, term, j
			n++
		}
	}
	return n
}

const (
	fetchedRows = 128
	nearbyRows  = 1024 // a selection that ends this close to its start is taken to be in order, and in cache
)

// fetch reads a little of each selected row of B. Its loads wait for memory together, whereas those of the product
// would wait one after another, behind the mispredicted end of each row.
func (r *denseRow[T]) fetch(selected []int32, withValues bool) {
	if reach := int(selected[len(selected)-1]) - int(selected[0]); max(reach, -reach) < nearbyRows {
		return
	}
	var rows [fetchedRows][2]int64
	rowPtr, colIdx, values, last := r.b.rowPtr, r.b.colIdx, r.b.values, int64(len(r.b.colIdx)-1)
	if last < 0 {
		return
	}
	for e, k := range selected {
		rows[e] = [2]int64{min(rowPtr[k], last), max(rowPtr[k+1]-1, 0)}
	}
	var columns int32
	var sum T
	for _, row := range rows[:len(selected)] {
		columns ^= colIdx[row[0]] ^ colIdx[row[1]]
		if withValues {
			sum += values[row[0]] + values[(row[0]+row[1])>>1] + values[row[1]]
		}
	}
	r.sink = float64(columns) + float64(sum)
}

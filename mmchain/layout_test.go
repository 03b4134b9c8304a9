package mmchain

import (
	"testing"

	"github.com/ballast/ballast/blas/sparse"
)

func TestPartitionsShareEntriesNotRows(t *testing.T) {
	// The first hundredth of the rows has most of the entries.
	const rows, cols = 100_000, 1000
	rowPtr, index := []int64{0}, []int32(nil)
	for i := range rows {
		for j := range map[bool]int32{true: cols, false: 1}[i < rows/100] {
			index = append(index, j)
		}
		rowPtr = append(rowPtr, int64(len(index)))
	}
	x, err := sparse.NewCSR(rows, cols, rowPtr, index, make([]float32, len(index)))
	if err != nil {
		t.Fatal(err)
	}
	op, err := FromCSR(t.Context(), x)
	if err != nil {
		t.Fatal(err)
	}
	l := op.engine.(*operator[float32]).layout
	count := len(l.summing) - 1
	if count < 8 || count*cols > len(index)/10 {
		t.Fatalf("%d partitions for %d entries in %d columns", count, len(index), cols)
	}
	for p := range count {
		first, end := l.blocks[l.summing[p]], l.blocks[l.summing[p+1]]
		if entries := int(rowPtr[end] - rowPtr[first]); entries > 2*len(index)/count {
			t.Errorf("partition %d of %d has %d of the %d entries", p, count, entries, len(index))
		}
	}
}

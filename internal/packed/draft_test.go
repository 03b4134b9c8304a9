package packed

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/rowblock"
)

// Every pointer and index is given every small value and some extreme ones, between each two steps of packing.
// The outcome must be an error, or a block that the kernels can trust.
func TestNoChangeGivesAnUnsoundBlock(t *testing.T) {
	const cols = 6
	rowPtr, index := []int64{0, 2, 2, 3, 6, 8, 9}, []int32{0, 3, 5, 1, 2, 4, 0, 1, 2}
	values := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}
	outcomes := map[bool]int{}
	try := func(change func(rowPtr []int64, index []int32)) {
		for _, height := range []int{1, 3, 6} {
			for _, beforeMeasuring := range []bool{true, false} {
				rowPtr, index := slices.Clone(rowPtr), slices.Clone(index)
				o, _ := firstBlock(0, rowPtr[1:], index, cols, height)
				var d Draft[float64]
				if d.take(o, 0, rowPtr[:o.height+1], index, values); beforeMeasuring {
					change(rowPtr, index)
				}
				if !d.measure() {
					continue
				}
				if !beforeMeasuring {
					change(rowPtr, index)
				}
				bytes := memory.BytesOf(make([]uint64, d.Bytes()/8))
				err := d.Encode(bytes)
				if outcomes[err == nil]++; err == nil {
					err = verify[float64](bytes, o.height, o.entries, cols)
				}
				if err != nil && !errors.Is(err, rowblock.ErrChanged) {
					t.Errorf("with pointers %v and indices %v: %v", rowPtr, index, err)
				}
			}
		}
	}
	for _, n := range []int64{math.MinInt64, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 256, 1 << 16, math.MaxInt64} {
		for i := range rowPtr {
			try(func(rowPtr []int64, _ []int32) { rowPtr[i] = n })
		}
		for e := range index {
			try(func(_ []int64, index []int32) { index[e] = int32(n) })
		}
	}
	if outcomes[true] == 0 || outcomes[false] == 0 {
		t.Errorf("%d blocks were written and %d refused, want some of each", outcomes[true], outcomes[false])
	}
}

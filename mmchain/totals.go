package mmchain

import (
	"fmt"
	"math"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scratch"
)

// totals is a pass's accumulators. Each live partition has a slot, which holds its Xᵀ·z and then its sums.
// Slots are added to slot 0 in the order of their partitions, so their number does not change the result.
type totals struct {
	data                     []float64
	offHeap                  *memory.Block
	slots                    int
	productLen, sumsLen, gap int
}

func (t *totals) reserve(spare *memory.Spares, productLen int, d *demand) (err error) {
	gap, slots := d.slotLength, footprint.Slots(d.slotLength, d.partitions, int64(d.threads))
	if bytes := footprint.Product(8, gap, slots); bytes >= math.MaxInt {
		return fmt.Errorf("the accumulators would need %d bytes", bytes)
	}
	t.productLen, t.sumsLen, t.gap, t.slots = productLen, d.sums, int(gap), int(slots)
	if n := t.slots * t.gap; n <= footprint.HeapTotals {
		t.data = scratch.Get[float64](n)
	} else if t.offHeap, err = spare.Take(8 * n); err == nil {
		t.data = memory.As[float64](t.offHeap.Bytes)
	}
	return err
}

func (t *totals) release(spare *memory.Spares) {
	if t.offHeap != nil {
		spare.Put(t.offHeap)
	} else {
		scratch.Put(t.data)
	}
}

func (t *totals) slot(i int) (product, sums []float64) {
	slot := t.data[i*t.gap:]
	return slot[:t.productLen], slot[t.productLen:][:t.sumsLen]
}

// merge adds the slots before end to slot 0.
func (t *totals) merge(end int) {
	for i := 1; i < end; i++ {
		dense.Axpy(registry.Kernels[float64](), t.productLen+t.sumsLen, 1, t.data[i*t.gap:], 1, t.data, 1)
	}
}

// compact narrows the rows of slot 0's product from stride to width, and returns it with the sums that then follow it.
func (t *totals) compact(stride, width int) []float64 {
	if width < stride {
		product, sums := t.slot(0)
		rows := len(product) / stride
		for i := range rows {
			copy(product[i*width:][:width], product[i*stride:])
		}
		t.productLen = rows * width
		copy(t.data[t.productLen:], sums)
	}
	return t.data[:t.productLen+t.sumsLen]
}

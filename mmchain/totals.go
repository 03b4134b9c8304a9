package mmchain

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scratch"
)

// Sizes in float64s.
const (
	slotAlignment = 16      // a pair of cache lines, so that threads share none
	liveTotals    = 1 << 19 // past this, a pass keeps only a slot for each thread
	heapTotals    = 1 << 17 // past this, its slots are off the heap
)

// totals is a pass's accumulators. Each live partition has a slot, which holds its Xᵀ·z and then its sums.
// Slots are added to slot 0 in the order of their partitions, so their number does not change the result.
type totals struct {
	data                     []float64
	offHeap                  *memory.Block
	slots                    int
	productLen, sumsLen, gap int
}

func (t *totals) reserve(spare *spareBlocks, rows, stride, sums, partitions, workers int) (err error) {
	slot := float64(rows)*float64(stride) + float64(sums) + slotAlignment
	t.slots = max(1, min(partitions, max(workers+1, int(liveTotals/slot))))
	if bytes := 8 * slot * float64(t.slots); bytes >= math.MaxInt {
		return fmt.Errorf("the accumulators would need %.0f bytes", bytes)
	}
	t.productLen, t.sumsLen = rows*stride, sums
	t.gap = (t.productLen + sums + slotAlignment - 1) &^ (slotAlignment - 1)
	if n := t.slots * t.gap; n <= heapTotals {
		t.data = scratch.Get[float64](n)
	} else if t.offHeap, err = spare.take(n); err == nil {
		t.data = t.offHeap.Floats
	}
	return err
}

func (t *totals) release(spare *spareBlocks) {
	if t.offHeap != nil {
		spare.put(t.offHeap)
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

// spareBlocks keeps an operator's off-heap memory between calls: a block for each call that has run at once.
type spareBlocks struct {
	mu     sync.Mutex
	blocks []*memory.Block
}

func (s *spareBlocks) take(n int) (*memory.Block, error) {
	if b := s.pop(); b != nil {
		if len(b.Floats) >= n {
			return b, nil
		}
		if err := b.Free(); err != nil {
			return nil, err
		}
	}
	return memory.NewBlock(n)
}

func (s *spareBlocks) pop() (b *memory.Block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.blocks) - 1; last >= 0 {
		b, s.blocks = s.blocks[last], s.blocks[:last]
	}
	return b
}

func (s *spareBlocks) put(b *memory.Block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blocks = append(s.blocks, b)
}

func (s *spareBlocks) free() (err error) {
	for b := s.pop(); b != nil; b = s.pop() {
		err = errors.Join(err, b.Free())
	}
	return err
}

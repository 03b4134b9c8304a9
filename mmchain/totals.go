package mmchain

import (
	"fmt"
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scratch"
)

// totals is a pass's accumulators. Each live partition has a slot, which holds its Xᵀ·z and then its sums.
// Slots are added to slot 0 in the order of their partitions, so their number does not change the result.
type totals struct {
	data    []float64
	offHeap *memory.Block
	// inPlace, unless it is nil, is the caller's dst, which takes the place of slot 0's product.
	inPlace                  []float64
	slots                    int
	productLen, sumsLen, gap int
}

// reserve takes the memory of a schedule, and returns the part that follows the slots.
func (t *totals) reserve(spare *memory.Spares, productLen, sumsLen int, s *footprint.Schedule) (rest []byte, err error) {
	bytes := s.Bytes()
	if bytes >= math.MaxInt {
		return nil, fmt.Errorf("the accumulators would need %d bytes", bytes)
	}
	t.productLen, t.sumsLen, t.gap, t.slots = productLen, sumsLen, int(s.SlotLength), int(s.Slots)
	n := t.slots * t.gap
	if n <= footprint.HeapTotals && int64(8*n) == bytes {
		t.data = scratch.Get[float64](n)
		return nil, nil
	}
	if t.offHeap, err = spare.Take(int(bytes)); err != nil {
		return nil, err
	}
	t.data = memory.As[float64](t.offHeap.Bytes)[:n]
	return t.offHeap.Bytes[8*n : bytes], nil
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
	if product = slot[:t.productLen]; i == 0 && t.inPlace != nil {
		product = t.inPlace
	}
	return product, slot[t.productLen:][:t.sumsLen]
}

func (t *totals) whole(i int) []float64 { return t.data[i*t.gap:][:t.gap] }

// tail returns the end of a slot, where a pass may keep so many float64s of its own.
func (t *totals) tail(i int, length int64) []byte {
	return memory.BytesOf(t.data[(i+1)*t.gap-int(length) : (i+1)*t.gap])
}

// merging is the job that adds the slots before end to slot 0, and may round that into dst. Its pieces are bands of rows.
type merging[T blas.Float] struct {
	*pass[T]
	end    int
	stores bool
}

// merge adds the slots before end to slot 0. If stores is set, it also rounds the totals into the outputs.
func (p *pass[T]) merge(end int, stores bool) {
	_, total := p.totals.slot(0)
	for i := 1; i < end && len(total) > 0; i++ {
		_, sums := p.totals.slot(i)
		dense.Axpy(registry.Kernels[float64](), len(sums), 1, sums, 1, total, 1)
	}
	if stores {
		copy(p.sums, total)
	}
	if stores = stores && p.totals.inPlace == nil; p.totals.productLen > 0 && (stores || end > 1) {
		_, bands := p.panels.bands()
		pool.RunWith(&merging[T]{p, end, stores}, bands, p.crewToSweep(p.totals.productLen, end))
	}
}

func (m *merging[T]) Do(band int) {
	height, _ := m.panels.bands()
	rows := rowRange{band * height, min((band+1)*height, m.dst.Rows)}
	for i := range m.panels.count {
		total := m.bandOfSlot(0, i, rows)
		for slot, n := 1, total.Rows*total.Stride; slot < m.end; slot++ {
			dense.Axpy(registry.Kernels[float64](), n, 1, m.bandOfSlot(slot, i, rows).Data, 1, total.Data, 1)
		}
		if m.stores {
			round(rowsOf(panelIn(&m.panels, m.dst, i), rows), total)
		}
	}
}

func (p *pass[T]) bandOfSlot(slot, panel int, rows rowRange) blas.Matrix[float64] {
	product, _ := p.totals.slot(slot)
	return rowsOf(storedPanel(&p.panels, product, p.stride, panel), rows)
}

// round sets dst = src, which have the same shape.
func round[T blas.Float](dst blas.Matrix[T], src blas.Matrix[float64]) {
	if same, ok := any(&dst).(*blas.Matrix[float64]); ok {
		copyRows(registry.Kernels[float64](), *same, src)
		return
	}
	if dst.Stride == dst.Cols && src.Stride == src.Cols {
		src.Rows, src.Cols = 1, src.Rows*src.Cols
	}
	for i := range src.Rows {
		row := dst.Data[i*dst.Stride:][:src.Cols]
		for j, total := range src.Data[i*src.Stride:][:len(row)] {
			row[j] = T(total)
		}
	}
}

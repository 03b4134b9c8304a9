package sparse

import (
	"math"
	"math/bits"
	"slices"
)

// A layer is an accumulator with a row for each column of A. It costs a pass to clear and one to add.
const (
	workPerLayerRow = 16
	workPerRowOfTwo = 2 // two layers are worth that cost sooner, for a second core
)

// span is the range from ≤ j < to.
type span struct{ from, to int }

var noSpan = span{from: math.MaxInt}

func (s span) join(t span) span { return span{min(s.from, t.from), max(s.to, t.to)} }
func (s span) meet(t span) span { return span{max(s.from, t.from), min(s.to, t.to)} }
func (s span) isEmpty() bool    { return s.from >= s.to }

// part is a run of blocks that one thread adds to some rows of one layer.
type part struct {
	blocks, cols span
	layer        int
}

// layering says how to share Aᵀ·B between threads. Parts whose columns do not meet share a layer, so a banded matrix
// has many parts on two layers. It depends only on A's structure, and so fixes the order of every sum.
type layering struct {
	parts  []part
	layers int
}

func (m *CSR[T]) layering() *layering {
	l := m.layers.Load()
	if l == nil {
		perColumn := m.work() / float64(m.cols)
		l = newLayering(m.blockColumns(), int(min(max(1, perColumn/workPerLayerRow, min(2, perColumn/workPerRowOfTwo)), maxPieces)))
		m.layers.Store(l)
	}
	return l
}

// blockColumns returns the columns that each block reaches.
func (m *CSR[T]) blockColumns() []span {
	firstRows := m.rowBlocks().FirstRows
	columns := make([]span, len(firstRows)-1)
	for block := range columns {
		reach := noSpan
		for i := firstRows[block]; i < firstRows[block+1]; i++ {
			if from, to := m.rowPtr[i], m.rowPtr[i+1]; from < to {
				reach = reach.join(span{int(m.colIdx[from]), int(m.colIdx[to-1]) + 1})
			}
		}
		columns[block] = reach
	}
	return columns
}

// newLayering cuts the blocks into the greatest power of two of parts that fits in mostLayers.
func newLayering(columns []span, mostLayers int) *layering {
	for count := 1 << (bits.Len(uint(min(len(columns), maxPieces))) - 1); ; count /= 2 {
		l := new(layering)
		var taken []span // by the parts so far, on each layer
		for i := range count {
			p := part{blocks: span{share(len(columns), i, count), share(len(columns), i+1, count)}, cols: noSpan}
			for _, reach := range columns[p.blocks.from:p.blocks.to] {
				p.cols = p.cols.join(reach)
			}
			if p.cols.isEmpty() {
				continue
			}
			if p.layer = slices.IndexFunc(taken, func(s span) bool { return s.meet(p.cols).isEmpty() }); p.layer < 0 {
				p.layer, taken = len(taken), append(taken, noSpan)
			}
			taken[p.layer] = taken[p.layer].join(p.cols)
			l.parts = append(l.parts, p)
		}
		if l.layers = len(taken); l.layers <= mostLayers {
			return l
		}
	}
}

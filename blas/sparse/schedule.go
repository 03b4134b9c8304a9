package sparse

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ballast/ballast/internal/footprint"
)

const (
	leastPartsInPhase = 2
	blocksInPart      = 32 // a part starts with a block that nothing has prefetched
	fewParts          = 16 // are worth having even if that makes them shorter
)

// span is the range from ≤ j < to.
type span struct{ from, to int }

var noSpan = span{from: math.MaxInt}

func (s span) join(t span) span { return span{min(s.from, t.from), max(s.to, t.to)} }
func (s span) meet(t span) span { return span{max(s.from, t.from), min(s.to, t.to)} }
func (s span) isEmpty() bool    { return s.from >= s.to }

// part is a run of blocks for one thread, and the columns that they reach.
type part struct{ blocks, cols span }

// schedule says how threads share Aᵀ·B without writing to the same place. It depends only on A's structure, and so
// fixes the order of every sum. It has phases where A's structure allows, as a band's does, and otherwise layers.
type schedule struct {
	// One phase follows another. The parts of a phase reach different columns, so they all add to the result itself.
	phases [][]part
	// These parts run at once. The first adds to the result, and each of the others to a layer: a copy of its own.
	layered []part
}

func (m *CSR[T]) schedule() *schedule {
	s := m.scatter.Load()
	if s == nil {
		s = newSchedule(m.blockColumns(), m.work()/float64(m.cols))
		m.scatter.Store(s)
	}
	return s
}

// blockColumns returns the columns that each block reaches.
func (m *CSR[T]) blockColumns() []span {
	firstRows := m.rowBlocks().FirstRows
	columns := make([]span, len(firstRows)-1)
	for block := range columns {
		reach := noSpan
		for i := firstRows[block]; i < firstRows[block+1]; i++ {
			if from, to := m.rowPtr[i], m.rowPtr[i+1]; from < to {
				require(from >= 0 && to <= int64(len(m.colIdx)), changedRows)
				reach = reach.join(span{int(m.colIdx[from]), int(m.colIdx[to-1]) + 1})
			}
		}
		require(reach.from >= 0 && reach.to <= m.cols && (reach == noSpan || !reach.isEmpty()), changedIndex)
		columns[block] = reach
	}
	return columns
}

func newSchedule(columns []span, workPerColumn float64) *schedule {
	layered := cutParts(columns, int(min(footprint.MostAccumulators(workPerColumn), maxPieces)))
	parts := cutParts(columns, max(fewParts, len(columns)/blocksInPart))
	var phases [][]part
	for _, p := range parts {
		free := slices.IndexFunc(phases, func(phase []part) bool {
			return !slices.ContainsFunc(phase, func(q part) bool { return !q.cols.meet(p.cols).isEmpty() })
		})
		if free < 0 {
			free, phases = len(phases), append(phases, nil)
		}
		phases[free] = append(phases[free], p)
	}
	if len(parts) >= len(phases)*max(leastPartsInPhase, len(layered)/2) {
		return &schedule{phases: phases}
	}
	return &schedule{layered: layered}
}

// cutParts cuts the blocks into a power of two of nearly equal runs, and returns those that have entries.
func cutParts(columns []span, most int) (parts []part) {
	count := 1 << (bits.Len(uint(max(1, min(most, len(columns), maxPieces)))) - 1)
	for i := range count {
		p := part{span{share(len(columns), i, count), share(len(columns), i+1, count)}, noSpan}
		for _, reach := range columns[p.blocks.from:p.blocks.to] {
			p.cols = p.cols.join(reach)
		}
		if !p.cols.isEmpty() {
			parts = append(parts, p)
		}
	}
	return parts
}

package sparse

import (
	"math/bits"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// part is a run of blocks for one thread, and the columns that they reach.
type part struct{ blocks, cols span.Span }

// schedule says how threads share Aᵀ·B without writing to the same place. It depends only on A's structure, and so
// fixes the order of every sum. It has phases where A's structure allows, as a band's does, and otherwise layers.
type schedule struct {
	// One phase follows another. The parts of a phase reach different columns, so they all add to the result itself.
	phases [][]part
	// These parts run at once. The first adds to the result, and each of the others to a layer: a copy of its own.
	layered []part
	// A single column takes these instead, if there are any. They are more, and run in waves.
	fine []part
}

func scheduleOf[T blas.Float](m *CSR[T]) *schedule {
	s := m.scatter.Load()
	if s == nil {
		columns := blockColumns(m)
		s = newSchedule(columns, workIn(m)/float64(m.cols))
		if s.layered != nil && len(s.layered) < tuning.FinePartitions && footprint.RepaysFinePartitions(int64(m.rows), int64(m.cols), int64(m.NNZ())) {
			s.fine = cutParts(columns, tuning.FinePartitions)
		}
		m.scatter.Store(s)
	}
	return s
}

// blockColumns returns the columns that each block reaches.
func blockColumns[T blas.Float](m *CSR[T]) []span.Span {
	firstRows := rowBlocks(m).FirstRows
	columns := make([]span.Span, len(firstRows)-1)
	for block := range columns {
		reach := span.None
		for i := firstRows[block]; i < firstRows[block+1]; i++ {
			if from, to := m.rowPtr[i], m.rowPtr[i+1]; from < to {
				require(from >= 0 && to <= int64(len(m.colIdx)), changedRows)
				reach = reach.Join(span.Of(int(m.colIdx[from]), int(m.colIdx[to-1])+1))
			}
		}
		require(reach.From >= 0 && reach.To <= m.cols && (reach == span.None || !reach.IsEmpty()), changedIndex)
		columns[block] = reach
	}
	return columns
}

func newSchedule(columns []span.Span, workPerColumn float64) *schedule {
	layered := cutParts(columns, int(min(footprint.MostAccumulators(workPerColumn), tuning.MaxParts)))
	parts := cutParts(columns, max(tuning.FewParts, len(columns)/tuning.BlocksInPart))
	var phases [][]part
	for _, p := range parts {
		free := slices.IndexFunc(phases, func(phase []part) bool {
			return !slices.ContainsFunc(phase, func(q part) bool { return !q.cols.Within(p.cols).IsEmpty() })
		})
		if free < 0 {
			free, phases = len(phases), append(phases, nil)
		}
		phases[free] = append(phases[free], p)
	}
	if len(parts) >= len(phases)*max(tuning.LeastPartsInPhase, len(layered)/2) {
		return &schedule{phases: phases}
	}
	return &schedule{layered: layered}
}

// cutParts cuts the blocks into a power of two of nearly equal runs, and returns those that have entries.
func cutParts(columns []span.Span, most int) (parts []part) {
	count := 1 << (bits.Len(uint(max(1, min(most, len(columns), tuning.MaxParts)))) - 1)
	for i := range count {
		p := part{span.Of(span.Edge(len(columns), i, count), span.Edge(len(columns), i+1, count)), span.None}
		for _, reach := range columns[p.blocks.From:p.blocks.To] {
			p.cols = p.cols.Join(reach)
		}
		if !p.cols.IsEmpty() {
			parts = append(parts, p)
		}
	}
	return parts
}

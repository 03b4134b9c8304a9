package footprint

import "github.com/ballast/ballast/internal/tuning"

// BinBytes is the size of one block's bins: where each ends, and a column, a row and a value for each entry.
const BinBytes = 4*tuning.MostOwners + 16*tuning.BlockWork

// RepaysBins reports whether threads should share each accumulator of Xᵀ·Z, if so many of those could be in use at once, with rows of so
// many bytes. A row of X that is longer than a block is not sorted, so few may be.
func (s Sparse) RepaysBins(rowBytes, accumulators, threads int64) bool {
	const longRow = tuning.BlockWork / 4
	accumulators = max(accumulators, 1)
	return threads/accumulators >= tuning.BinningCost(Product(s.Cols, rowBytes)) && s.Entries/longRow < s.Rows &&
		s.Entries/tuning.BlockWork/accumulators >= threads
}

// repaysBatches is RepaysBins for a pass. One that has only sums needs no bins, so it takes batches as soon as threads would be idle.
func (p *Pass) repaysBatches(accumulators, threads int64) bool {
	switch {
	case p.Dense:
		return false
	case p.Stride == 0:
		return p.Multiplies && p.Sums > 0 && threads > accumulators && p.Entries/tuning.BlockWork/max(accumulators, 1) >= threads
	}
	return Sparse{Rows: p.Rows, Cols: p.Cols, Entries: p.Entries}.RepaysBins(8*p.Stride, accumulators, threads)
}

// addBatch reports whether room has enough for a block on each thread.
func (p *Pass) addBatch(s *Schedule, threads, room int64) bool {
	s.Slots, s.ExtraSlots = min(s.Partitions, 2), 0
	s.BatchBytes = RoundUp(Sum(min(p.Stride, 1)*BinBytes, Product(8, Sum(p.Sums, Product(p.BlockRows, p.Width)))), 8*slotAlignment)
	s.Batch = Product(threads, min(tuning.BinnedBlocks, max(room-s.Bytes(), 0)/s.BatchBytes/threads))
	return s.Batch > 0
}

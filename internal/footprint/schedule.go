package footprint

import (
	"math/bits"

	"github.com/ballast/ballast/internal/tuning"
)

// Pass is the shape of one call on an operator, from which its [Schedule] follows.
type Pass struct {
	Rows, Cols, Entries, ElementBytes int64
	// Dense says that X is a dense matrix, or packed with all its elements. Packed says that the blocks are the operator's own.
	Dense, Packed bool
	// The most that one block has. Only packed blocks have bytes.
	BlockRows, BlockBytes int64

	// Width is the columns of V, and Stride that of the accumulators' rows, or zero if there is no Xᵀ half.
	Width, Stride, Sums int64
	// Multiplies says that there is an X·V half, and OwnsZ that its result is the pass's own, not a caller's matrix.
	Multiplies, OwnsZ bool
	// IsPlainChain says that one kernel can do both products: V is a vector, and there is no f.
	IsPlainChain bool
	// Partitions is how many a single column would have, if they were not fine.
	Partitions int64
}

// Schedule is how a pass goes through X and V. Panel and Partitions decide the order of sums, and depend on the shape alone.
// The rest changes no bit, and follows the threads and the memory.
type Schedule struct {
	// Panel is the columns of V that are taken at a time.
	Panel int64
	// Partitions each have Joined of those that a single column would have.
	Partitions, Joined int64
	// IsFine says that they are the tuning.FinePartitions instead. Of their slots, ExtraSlots are beyond what the others would have.
	IsFine     bool
	ExtraSlots int64

	SlotLength, Slots int64
	// IsPaired says that each slot is twice as long, and holds a copy of v too.
	IsPaired bool
	// CopyBytes hold V panel by panel, or are zero if it is read in place.
	CopyBytes int64
	// If Runs is not zero, so many partitions advance together, each by a run of blocks that has RunBytes for its rows of
	// X·V, its sums, and its blocks from disk. Otherwise each thread takes a partition, a block at a time.
	Runs, RunBytes int64
	// If Batch is not zero, the threads share one partition after another. They take so many blocks at a time, each of which has
	// BatchBytes for its bins, its rows of X·V and its sums.
	Batch, BatchBytes int64
}

// Bytes returns the size of the slots, the copy, the runs and the batch.
func (s *Schedule) Bytes() int64 {
	return Sum(Product(8, s.SlotLength, s.Slots), s.CopyBytes, Product(s.Runs, s.RunBytes), Product(s.Batch, s.BatchBytes))
}

// HasExtras reports whether the schedule has memory beyond its usual slots, which only adds speed.
func (s *Schedule) HasExtras() bool { return s.IsOffHeap() || s.IsPaired || s.ExtraSlots > 0 }

// IsOffHeap reports whether the schedule's memory is, however little it may be.
func (s *Schedule) IsOffHeap() bool { return s.CopyBytes+s.Runs+s.Batch > 0 }

// Footprint returns Bytes as they are allocated: small slots come from package scratch, which rounds them up.
func (s *Schedule) Footprint() int64 {
	if bytes := s.Bytes(); bytes > 8*HeapTotals || s.IsOffHeap() {
		return bytes
	}
	return pooled(s.Bytes())
}

func (p *Pass) accumulates() bool { return p.Stride > 0 || p.Sums > 0 }

// panels returns the width of a panel, and whether a panel should serve a run of blocks.
func (p *Pass) panels() (panel int64, inRuns bool) {
	factors := Product(2*8, p.Cols, p.Width)
	switch {
	case p.Dense || factors <= tuning.PanelledFactorBytes || p.Entries/tuning.LeastRunEntries < p.Cols:
		return p.Width, false
	case factors <= tuning.CachedFactorBytes:
		return min(p.Width, tuning.WidePanel*8/p.ElementBytes), false
	case p.Entries/tuning.LeastRunRow < p.Rows: // z would leave the cache, and cost more than the panels save
	case p.Cols <= tuning.WidePanelRows:
		return min(p.Width, tuning.WidePanel), true
	case Product(8, p.Cols, min(p.Width, tuning.NarrowPanel)) <= tuning.MostPanelBytes:
		return min(p.Width, tuning.NarrowPanel), true
	}
	return p.Width, false
}

// Schedule returns the fastest whose Bytes are within room, or else one with no extras. fromDisk says that blocks
// have to be read.
func (p *Pass) Schedule(threads, room int64, fromDisk bool) Schedule {
	s := Schedule{Partitions: p.Partitions, Joined: 1, SlotLength: p.SlotLength()}
	panel, inRuns := p.panels()
	count := CeilDiv(p.Width, max(panel, 1))
	if s.Panel = panel; inRuns && p.accumulates() {
		// Threads can share the panels too, so fewer partitions give them as many pieces. An odd number does not halve.
		s.Joined = 1 << (bits.Len64(uint64(max(1, min(count, p.Partitions/(1+count%2))))) - 1)
		s.Partitions = CeilDiv(p.Partitions, s.Joined)
	}
	if p.heldRows() > 0 { // they take the place of a second accumulator, and the threads share each product
		s.Joined, s.Partitions = max(p.Partitions, 1), min(p.Partitions, 1)
	}
	s.Slots = Slots(s.SlotLength, s.Partitions, threads)
	if p.Width == 1 && p.accumulates() && p.Partitions < tuning.FinePartitions && RepaysFinePartitions(p.Rows, p.Cols, p.Entries) {
		s.IsFine, s.Partitions, s.Joined = true, tuning.FinePartitions, 1
		if extra := min(threads+1, s.Partitions, room/(8*s.SlotLength)) - s.Slots; extra > 0 {
			s.Slots, s.ExtraSlots = s.Slots+extra, extra
		}
	}
	pieces := s.Partitions
	if inRuns {
		pieces *= count
	}
	paired := s
	if p.pairUp(&paired, threads, room) {
		pieces += pieces / 2 // each is so much faster
	}
	if binned := s; p.repaysBatches(pieces, threads) && p.addBatch(&binned, threads, room) {
		return binned
	}
	if paired.IsPaired {
		return paired
	}
	copyBytes := int64(0)
	if count > 1 && p.Multiplies {
		copyBytes = RoundUp(Product(p.Cols, RoundUp(p.Width, WidestVector), p.ElementBytes), 8*slotAlignment)
	}
	if inRuns {
		staged := s
		if staged.CopyBytes = copyBytes; p.addRuns(&staged, count, threads, room, fromDisk) {
			return staged
		}
	} else if Sum(s.Bytes(), copyBytes) <= room {
		s.CopyBytes = copyBytes
	}
	return s
}

// pairUp reports whether pairs repay their copy of v for each partition, and room has enough for them on every thread.
func (p *Pass) pairUp(s *Schedule, threads, room int64) bool {
	if !p.IsPlainChain || !p.Packed || p.Dense || p.Cols < tuning.CachedColumns || p.Entries/p.Cols < tuning.PairedEntries*s.Partitions {
		return false
	}
	s.SlotLength, s.Slots = Product(2, SlotLength(p.Cols, 1, 0)), min(s.Partitions, Sum(threads, 1))
	s.IsPaired = s.Bytes() <= room
	return s.IsPaired
}

// addRuns reports whether room has enough for runs that repay their panels.
func (p *Pass) addRuns(s *Schedule, panels, threads, room int64, fromDisk bool) bool {
	s.Runs = 1
	if p.Stride > 0 { // there must be a piece, a panel of a run, for each thread, and about as many for each
		for s.Runs = CeilDiv(threads, panels); s.Runs < threads && s.Runs*panels%threads != 0 && s.Runs*panels/4 < threads; {
			s.Runs *= 2
		}
		s.Runs = min(s.Runs, threads, s.Partitions)
	}
	s.Slots = min(s.Partitions, s.Runs+1)
	rowBytes, blockBytes := p.runBytes(fromDisk)
	rowsFor := func(entriesPerColumn float64) float64 {
		return float64(entriesPerColumn*float64(p.Cols)) * float64(p.Rows) / float64(p.Entries)
	}
	ampleRows := rowsFor(tuning.AmpleRunEntries)
	if p.accumulates() {
		ampleRows = min(ampleRows, 1.05*float64(p.Rows)/float64(s.Partitions))
	}
	// Twice the accumulator is as much as a run is worth.
	wanted := Sum(int64(min(ampleRows*rowBytes, 2*8*float64(p.Cols)*float64(p.Width), 1<<62)), blockBytes)
	s.RunBytes = min(wanted, (room-s.Bytes())/s.Runs) &^ (8*slotAlignment - 1)
	return float64(s.RunBytes-blockBytes/2) >= float64(min(ampleRows/2, rowsFor(tuning.LeastRunEntries))*rowBytes) && s.RunBytes >= blockBytes-RunPadding
}

// RunPadding is more than a run loses to the alignment of its parts, and to what kernels read past its last block.
const RunPadding = 512

// runBytes returns what a run takes for an average row, and the most for one block.
func (p *Pass) runBytes(fromDisk bool) (perRow float64, perBlock int64) {
	perBlock = Sum(Product(8, p.Sums), 2*RunPadding)
	perRow = float64(8*float64(p.Sums)) * SparseWork(p.Rows, p.Entries) / float64(p.Rows) / tuning.BlockWork
	if p.OwnsZ {
		perRow, perBlock = perRow+float64(float64(p.Width)*float64(p.ElementBytes)), Sum(perBlock, Product(p.BlockRows, p.Width, p.ElementBytes))
	}
	if fromDisk {
		perRow += NumberBytes + float64(float64(p.ElementBytes+IndexBytes(p.Cols))*float64(p.Entries))/float64(p.Rows)
		perBlock = Sum(perBlock, p.BlockBytes)
	}
	return perRow, perBlock
}

// RunEntries returns about how many entries each of a schedule's runs has.
func (p *Pass) RunEntries(s *Schedule, fromDisk bool) float64 {
	perRow, _ := p.runBytes(fromDisk)
	entries := float64(p.Entries)
	if p.accumulates() {
		entries /= float64(s.Partitions)
	}
	if perRow == 0 {
		return entries
	}
	return min(entries, float64(s.RunBytes)/perRow*float64(p.Entries)/float64(p.Rows))
}

// SlotLength returns the float64s in a slot: its accumulator, its sums, and last the rows of HeldLength.
func (p *Pass) SlotLength() int64 { return Sum(SlotLength(p.Cols, p.Stride, p.Sums), p.HeldLength()) }

// heldRows returns how many rows of a packed, dense X are copied side by side, or zero. Its blocks have too few rows for a
// matrix product if the rows are very long. The copy is no larger than V.
func (p *Pass) heldRows() int64 {
	if rows := min(p.Width, tuning.MostHeldRows, p.Rows); p.Dense && p.Packed && p.Cols > tuning.MostFullEntries/tuning.DenseRows && rows >= tuning.DenseRows {
		return rows
	}
	return 0
}

// HeldLength returns the size of those rows, in float64s.
func (p *Pass) HeldLength() int64 {
	return RoundUp(CeilDiv(Product(p.heldRows(), p.Cols, p.ElementBytes), 8), slotAlignment)
}

// BlocksAtOnce returns how many blocks of a dense X are multiplied at a time, with at most maxHeight rows in all.
func (p *Pass) BlocksAtOnce(maxHeight int64) int64 {
	if !p.Dense || p.Width <= 1 {
		return 1
	}
	rows := tuning.TallColumnBytes / p.ElementBytes
	if p.Packed {
		rows = p.heldRows()
	} else if p.Width < tuning.Skinny && Product(p.Cols, p.ElementBytes) > tuning.FarRowBytes {
		rows = tuning.FarRows
	}
	rows = min(rows, tuning.TallProductBytes/p.Width/p.ElementBytes)
	return max(1, min(rows, maxHeight)/max(p.BlockRows, 1))
}

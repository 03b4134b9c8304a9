package footprint

import "github.com/ballast/ballast/internal/tuning"

// GramWork returns the work of XᵀWX: a unit for each pair of entries in a row, and less where rows are dense.
func (p *Pass) GramWork() float64 {
	rows, entries, cols := float64(p.Rows), float64(p.Entries), float64(p.Cols)
	return entries + float64(min(entries*entries/max(rows, 1), rows*cols*cols/tuning.PairsPerWork)/2)
}

// GramSchedule is [Pass.Schedule] for XᵀWX, whose Partitions are those of a pass with no accumulators.
// After its sums, each slot has the parts that GramSlot lists.
func (p *Pass) GramSchedule(threads int64) Schedule {
	elements := Product(p.Cols, p.Cols)
	work := p.GramWork() / float64(max(elements, 1))
	switch {
	case p.Dense && p.Cols > tuning.SharedGramColumns:
		work = 0
	case p.Dense:
		work = float64(work / tuning.DenseGramThrift)
	}
	term, rows := p.GramSlot()
	s := Schedule{Panel: p.Cols, SlotLength: RoundUp(Sum(SlotLength(p.Cols, p.Cols, p.Sums), term, rows), slotAlignment)}
	s.Joined = CeilDiv(max(p.Partitions, 1), Partitions(MostAccumulators(work), p.Partitions))
	s.Partitions = CeilDiv(p.Partitions, s.Joined)
	s.Slots = Slots(s.SlotLength, s.Partitions, threads)
	if threads == 1 { // which keeps the least memory of a fit near that of its passes
		s.Slots = min(s.Slots, 2)
	}
	return s
}

// GramSlot returns the float64s that a slot takes beyond its sum: for one update of it in float32, and for the rows and weights
// that are collected for an update.
func (p *Pass) GramSlot() (term, rows int64) {
	inFloat64s := func(elements int64) int64 {
		return RoundUp(CeilDiv(Product(elements, p.ElementBytes), 8), slotAlignment)
	}
	if p.ElementBytes < 8 {
		term = inFloat64s(Product(p.Cols, p.Cols))
	}
	if p.Packed || !p.Dense {
		rows = inFloat64s(Product(min(p.Rows, GramRows(p.ElementBytes)), Sum(p.Cols, 1)))
	}
	return term, rows
}

// GramRows returns the dense rows in one update.
func GramRows(elementBytes int64) int64 { return tuning.GramRows * 8 / elementBytes }

// GramScratch bounds one thread's heap during XᵀWX: its stack, the operands that an update packs, and one sparse row.
func GramScratch(cols int64) int64 {
	const stack, packedRowBytes = 64 << 10, tuning.DepthBytes + 64
	return Sum(stack, pooled(min(Sum(cols, 16), tuning.BlockRows+16)*packedRowBytes), pooled(min(Product(Sum(cols, 64), packedRowBytes), tuning.WideBlockBytes)),
		pooled(Product(cols, 16)))
}

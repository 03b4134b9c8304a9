package plan

import (
	"cmp"

	"github.com/ballast/ballast/internal/footprint"
)

// share is one rank's part of a problem under one candidate. Without MPI, that is the whole problem.
type share struct {
	Problem // a copy, since a pointer would put every caller's on the heap
	Candidate
	ranks  int64
	x      Shape // the rank's rows
	held   Shape // x, or its transpose
	census Census
	// counted says that census is the problem's, and not a bound.
	counted bool
}

func newShare(p *Problem, c Candidate, ranks int64) share {
	s := share{Problem: *p, Candidate: c, ranks: ranks, x: p.X}
	s.x.Full = s.x.Full || p.Source == Dense && c.Layout == Packed // packing keeps the zeros
	if ranks > 1 {
		s.x.Rows, s.x.NonZeros = footprint.CeilDiv(s.x.Rows, ranks), footprint.CeilDiv(s.x.entries(), ranks)
	}
	if s.held = s.x; c.Transposed {
		s.held = s.x.Transposed()
	}
	if s.counted = p.Census.Layout == c.Layout && !c.Transposed && ranks == 1; s.counted {
		s.census = p.Census
		return s
	}
	s.census = boundCensus(s.held, c.Layout, p.Objects, cmp.Or(int64(p.MaxBlockRows), Unlimited))
	s.census.Lanes = footprint.WidestVector
	return s
}

func (s *share) width() int64 { return atLeastOne(s.RightColumns) }

func (s *share) sums() int64 { return max(int64(s.Sums), footprint.LeastSums(s.width())) }

func (s *share) borrows() bool {
	return s.Source == s.Layout && !s.Transposed && !s.Strategy.usesDisk()
}

// slotLength is that of the accumulators. With Xᵀ held, the product that sums does so in the intermediate itself.
func (s *share) slotLength() int64 {
	stride := s.width()
	switch {
	case s.Transposed:
		stride = 0
	case stride > 1 && s.Layout != Dense:
		stride = footprint.RoundUp(stride, max(s.census.Lanes, 1))
	}
	return footprint.SlotLength(s.x.Cols, stride, s.sums())
}

func (s *share) partitions() int64 {
	work := footprint.SparseWork(s.held.Rows, s.held.entries())
	if s.Layout == Dense {
		work = footprint.DenseWork(s.held.Rows, s.held.Cols, s.x.Element.bytes())
	}
	return footprint.SummingPartitions(work, s.held.Cols, s.census.Blocks)
}

// rightBytes returns the size of a matrix as wide as V.
func (s *share) rightBytes(rows int64) int64 {
	return footprint.Product(rows, s.width(), s.x.Element.bytes())
}

// overhead returns every item but Resident.
func (s *share) overhead() Memory {
	const runtimeBytes = 512 << 10 // the code that a pass touches, and the operator's small objects
	calls, threads, element := atLeastOne(s.Calls), atLeastOne(s.Threads), s.x.Element.bytes()
	workers := footprint.Product(calls, min(threads, max(s.census.Blocks, 1)))
	m := Memory{
		BlockIndex:    footprint.Product(s.census.Blocks, footprint.BlockRecordBytes),
		RowVectors:    footprint.Product(s.x.Rows, s.BytesPerRow),
		ColumnVectors: footprint.Sum(footprint.Product(s.x.Cols, s.BytesPerColumn), footprint.Product(2, calls, s.rightBytes(s.x.Cols))),
		Accumulators:  footprint.Product(calls, footprint.Accumulators(s.slotLength(), s.partitions(), threads)),
		Scratch: footprint.Sum(runtimeBytes,
			footprint.Product(workers, footprint.ThreadScratch(s.census.BlockRows, s.width(), s.sums(), element))),
	}
	if s.Source != "" && !s.borrows() {
		m.CallersCopy = boundCensus(s.x, s.Source, s.Objects, Unlimited).Matrix.Total()
	}
	if s.Method == Separate {
		m.Intermediate = footprint.Product(calls, s.rightBytes(s.x.Rows))
	}
	switch s.Layout {
	case RowObjects:
		m.BlockIndex = 0
	case CSR:
		m.BlockIndex = footprint.Sum(m.BlockIndex, footprint.Product(s.held.Rows, footprint.RowIndexBytes))
	case Packed:
		_, resident := s.residentRange()
		m.Rounding = footprint.Rounding(resident)
		m.Building = footprint.Staging(s.census.BlockEntries, element) + max(0, footprint.OpenPage(resident)-footprint.Sum(m.Accumulators, m.Scratch))
	}
	if s.Strategy.usesDisk() {
		m.IOBuffers = footprint.Product(workers, s.census.BlockBytes)
	}
	return m
}

// residentRange returns the least and the most of X that the strategy may keep in memory.
func (s *share) residentRange() (least, most int64) {
	total := s.census.Matrix.Total()
	switch s.Strategy {
	case OnDisk:
		return 0, 0
	case PartlyOnDisk:
		if most = total; s.counted {
			most = min(total, s.census.ResidentBytes)
		}
		return min(most, max(1, total-s.Limits.Disk)), most
	}
	return total, total
}

// leastMemory returns the peak with as little of X in memory as the strategy allows.
func (s *share) leastMemory() int64 {
	m := s.overhead()
	least, _ := s.residentRange()
	return footprint.Sum(m.total(), least)
}

// plan fills in the costs.
func (s *share) plan() Plan {
	p := Plan{Problem: s.Problem, Candidate: s.Candidate, Ranks: s.ranks, Matrix: s.census.Matrix, Memory: s.overhead()}
	if s.ranks > 1 {
		p.Matrix = newShare(&s.Problem, s.Candidate, 1).census.Matrix
	}
	least, most := s.residentRange()
	resident := min(max(s.Limits.Memory-p.Memory.total(), least), most)
	p.Memory.Resident, p.DiskBytes = s.census.Matrix.part(resident), s.census.Matrix.Total()-resident
	if p.PeakBytes, p.SourceBytes = p.Memory.total(), p.Memory.CallersCopy; s.borrows() {
		p.SourceBytes = resident
	}
	p.Pass = s.pass(p.DiskBytes)
	return p
}

// part returns so many of s's bytes, in nearly its proportions.
func (s Size) part(bytes int64) Size {
	if bytes >= s.Total() {
		return s
	}
	fraction := float64(bytes) / float64(s.Total())
	scaled := func(n int64) int64 { return int64(min(float64(n)*fraction, 1<<62)) }
	values := min(scaled(s.Values), bytes)
	indices := min(scaled(s.Indices), bytes-values)
	return Size{values, indices, bytes - values - indices}
}

func (s *share) pass(onDisk int64) Pass {
	terms, matrix := s.x.entries(), s.census.Matrix.Total()
	switch s.Layout {
	case Dense:
		terms = footprint.Product(s.x.Rows, s.x.Cols)
	case CSR: // a pass reads its own row index in place of the pointers
		matrix = footprint.Sum(s.census.Matrix.Values, s.census.Matrix.Indices, footprint.Product(s.held.Rows, footprint.RowIndexBytes))
	}
	reads, perRow := int64(1), footprint.Product(s.x.Rows, s.BytesPerRow)
	if s.Method == Separate { // X·V is written, rewritten and read
		reads, perRow = 2, footprint.Sum(perRow, footprint.Product(4, s.rightBytes(s.x.Rows)))
	}
	pass := Pass{
		Flops:     footprint.Product(4, terms, s.width()),
		DiskBytes: footprint.Product(reads, onDisk),
		// Each partition's accumulator is cleared, and then added.
		MemoryBytes: footprint.Sum(footprint.Product(reads, matrix), perRow, footprint.Product(2, s.rightBytes(s.x.Cols)),
			footprint.Product(2, 8, s.partitions(), s.slotLength())),
	}
	if s.ranks > 1 {
		pass.NetworkBytes = footprint.Product(8, footprint.Sum(footprint.Product(s.x.Cols, s.width()), int64(s.Sums)))
	}
	pass.Seconds = s.Rates.seconds(pass)
	return pass
}

func (r Rates) seconds(p Pass) (longest float64) {
	rates := [...]float64{r.Flops, r.MemoryBytes, r.DiskBytes}
	for i, amount := range [...]int64{p.Flops, p.MemoryBytes, p.DiskBytes} {
		if amount == 0 {
			continue
		}
		if rates[i] == 0 {
			return 0
		}
		longest = max(longest, float64(amount)/rates[i])
	}
	return longest
}

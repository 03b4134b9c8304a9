package plan

import (
	"cmp"

	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/tuning"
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
	room    int64 // for each call's accumulators and panels, once plan has run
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

// stride is that of the accumulators' rows. With Xᵀ held, the product that sums does so in the intermediate itself.
func (s *share) stride() int64 {
	switch {
	case s.Transposed:
		return 0
	case s.width() > 1 && s.Layout != Dense:
		return footprint.RoundUp(s.width(), max(s.census.Lanes, 1))
	}
	return s.width()
}

func (s *share) slotLength() int64 { return footprint.SlotLength(s.x.Cols, s.stride(), s.sums()) }

// shape returns that of a chain's pass over what the candidate holds.
func (s *share) shape() footprint.Pass {
	x := s.held
	p := footprint.Pass{
		Rows: x.Rows, Cols: x.Cols, Entries: x.entries(), ElementBytes: x.Element.bytes(), Packed: s.Layout == Packed,
		BlockRows: s.census.BlockRows, BlockBytes: s.census.BlockBytes,
		Width: s.width(), Stride: s.stride(), Sums: s.sums(), Multiplies: true, OwnsZ: true, Partitions: s.partitions(),
		IsPlainChain: s.stride() == 1,
	}
	elements := footprint.Product(x.Rows, x.Cols)
	if p.Dense = s.Layout == Dense || p.Packed && (x.Full || s.counted && p.Entries == elements); p.Dense {
		p.Entries = elements
	}
	return p
}

// gramShape returns that of XᵀWX.
func (s *share) gramShape() footprint.Pass {
	p := s.shape()
	p.Partitions = footprint.Partitions(tuning.MostPartitions, s.census.Blocks)
	return p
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

// overhead returns every item but Resident, without the scratch for panels.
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
	if s.Gram {
		shape := s.gramShape()
		gram := shape.GramSchedule(threads)
		m.Accumulators = max(m.Accumulators, footprint.Product(calls, footprint.Accumulators(gram.SlotLength, gram.Slots, threads)))
		m.Scratch = max(m.Scratch, footprint.Sum(runtimeBytes, footprint.Product(calls, threads, footprint.GramScratch(s.x.Cols))))
		m.ColumnVectors = max(m.ColumnVectors, footprint.Sum(footprint.Product(s.x.Cols, s.BytesPerColumn),
			footprint.Product(calls, s.x.Cols, s.x.Cols, element)))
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
	panels := s.panelBytes(&p.Memory, least)
	s.room = footprint.Sum(p.Memory.Accumulators, panels) / atLeastOne(s.Calls)
	p.Memory.Scratch = footprint.Sum(p.Memory.Scratch, panels)
	resident := min(max(s.Limits.Memory-p.Memory.total(), least), most)
	p.Memory.Resident, p.DiskBytes = s.census.Matrix.part(resident), s.census.Matrix.Total()-resident
	if p.PeakBytes, p.SourceBytes = p.Memory.total(), p.Memory.CallersCopy; s.borrows() {
		p.SourceBytes = resident
	}
	if p.Pass = s.pass(p.DiskBytes); s.Rates.isCalibrated() {
		p.BuildSeconds, p.Pass.Seconds = s.seconds(p.DiskBytes)
	}
	p.CallersOwn = !s.canBeFollowed(s.Source)
	return p
}

// panelBytes returns the scratch memory, beyond m, in which a wide pass keeps its copy of V, its runs of rows or its bins. It only adds
// speed, so it is cut to what the limit leaves, of which the blocks get half if they do not all fit.
func (s *share) panelBytes(m *Memory, leastResident int64) int64 {
	if !s.isBallasts() {
		return 0
	}
	shape := s.shape()
	wanted := int64(0)
	for _, shape.IsPlainChain = range [...]bool{shape.IsPlainChain, false} {
		if fastest := shape.Schedule(atLeastOne(s.Threads), Unlimited, shape.Packed); fastest.HasExtras() {
			wanted = max(wanted, footprint.Product(atLeastOne(s.Calls), fastest.Bytes())-m.Accumulators)
		}
	}
	if s.Census.Lanes > 0 { // the problem is an operator's own, even if it has yet to count its blocks
		return min(wanted, s.census.PanelBytes)
	}
	left := max(0, s.Limits.Memory-footprint.Sum(m.total(), leastResident))
	if s.Strategy == PartlyOnDisk {
		left /= 2
	}
	return min(wanted, left, Unlimited/4)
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

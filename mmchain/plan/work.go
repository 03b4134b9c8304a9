package plan

import (
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/timing"
)

// passBytes returns the bytes of X that one reading of it moves.
func (s *share) passBytes() int64 {
	if s.Layout == CSR { // a pass reads its own row index in place of the pointers
		return footprint.Sum(s.census.Matrix.Values, s.census.Matrix.Indices, footprint.Product(s.held.Rows, footprint.RowIndexBytes))
	}
	return s.census.Matrix.Total()
}

// pass counts the work of one call. Its Seconds are by the three plain rates.
func (s *share) pass(onDisk int64) Pass {
	terms := s.x.entries()
	if s.Layout == Dense {
		terms = footprint.Product(s.x.Rows, s.x.Cols)
	}
	reads, perRow := int64(1), footprint.Product(s.x.Rows, s.BytesPerRow)
	if s.Method == Separate { // X·V is written, rewritten and read
		reads, perRow = 2, footprint.Sum(perRow, footprint.Product(4, s.rightBytes(s.x.Rows)))
	}
	flops, result, slots := footprint.Product(4, terms, s.width()), footprint.Product(s.x.Cols, s.width()), footprint.Product(s.partitions(), s.slotLength())
	if s.Gram { // each entry meets half of those in its row
		shape := s.gramShape()
		flops, result = footprint.Product(terms, footprint.CeilDiv(terms, max(s.x.Rows, 1))+1), footprint.Product(s.x.Cols, s.x.Cols)
		slots = footprint.Product(shape.GramSchedule(1).Partitions, result)
	}
	pass := Pass{
		Flops:     flops,
		DiskBytes: footprint.Product(reads, onDisk),
		// Each partition's accumulator is cleared, and then added.
		MemoryBytes: footprint.Sum(footprint.Product(reads, s.passBytes()), perRow, footprint.Product(2, result, s.x.Element.bytes()), footprint.Product(2, 8, slots)),
	}
	if s.ranks > 1 {
		pass.NetworkBytes = footprint.Product(8, footprint.Sum(result, int64(s.Sums)))
	}
	pass.Seconds = s.Rates.slowest(pass)
	return pass
}

// call describes one pass to the model of time. Row objects count as a CSR that has their bytes.
func (s *share) call(onDisk int64) timing.Call {
	c := timing.Call{Pass: s.shape(), IsGram: s.Gram, Bytes: s.passBytes(), DiskBytes: onDisk, Threads: atLeastOne(s.Threads), Room: s.room}
	if c.Sums = int64(s.Sums); s.Gram {
		c.Pass = s.gramShape()
	}
	if c.Packed && c.Dense && !s.counted { // the census's bound is far from a full block's height
		c.BlockRows = min(c.BlockRows, footprint.FullHeight(c.Cols))
	}
	return c
}

// seconds returns the time to build the candidate, and that of a pass, by the problem's Timings or else by a typical machine's.
func (s *share) seconds(onDisk int64) (build, pass float64) {
	table, c := s.Rates.table(), s.call(onDisk)
	reads := 1.0
	if s.Method == Separate && !s.Gram {
		// Whichever way X is held, one product gathers and the other scatters.
		scatter, gather := c, c
		scatter.Stride, scatter.Multiplies, scatter.OwnsZ, scatter.Room = c.Width, false, false, 0
		gather.Stride, gather.Sums, gather.OwnsZ, gather.Room = 0, 0, false, 0
		gather.Partitions = footprint.Partitions(float64(s.census.Blocks), s.census.Blocks)
		pass, reads = table.Pass(&scatter)+table.Pass(&gather), 2
	} else {
		pass = table.Pass(&c)
	}
	if pass /= 1e9; s.Rates.DiskBytes > 0 {
		pass = max(pass, mul(reads, onDisk)/s.Rates.DiskBytes)
	}
	// A copy in any other layout or orientation is taken to cost as much as packing.
	c.Packed = !s.borrows()
	return table.Build(&c, s.Source == CSR) / 1e9, pass
}

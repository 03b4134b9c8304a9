package timing

import (
	"math"

	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/tuning"
)

// Call is one pass of an operator. Its sparse entries are taken to be spread at random, which is the worst case for the caches.
type Call struct {
	footprint.Pass
	IsGram bool
	// Bytes is the size of X, of which DiskBytes are read from a file.
	Bytes, DiskBytes int64
	Threads          int64
	// Room is the memory for accumulators, copies and runs.
	Room int64
}

// In nanoseconds: what any call costs, and what it costs to start helpers and wait for them.
const perCall, perJob = 500, 80_000

// Schedule returns the one that the call would follow.
func (c *Call) Schedule() footprint.Schedule {
	if c.IsGram {
		return c.GramSchedule(c.Threads)
	}
	return c.Pass.Schedule(c.Threads, c.Room, c.DiskBytes > 0)
}

// Pass returns the nanoseconds of a call.
func (t *Table) Pass(c *Call) float64 { return t.following(c, new(c.Schedule())) }

func (t *Table) following(c *Call, s *footprint.Schedule) float64 {
	if c.Rows == 0 || c.Cols == 0 {
		return perCall
	}
	pieces, reads := float64(s.Partitions), 1.0
	if s.Runs > 0 {
		panels := float64(footprint.CeilDiv(c.Width, s.Panel))
		pieces, reads = mul(pieces, panels), mul(c.products(), panels)
	}
	if c.Dense && (c.IsGram || c.Width > 1) { // a dense product has threads of its own
		pieces = max(pieces, min(float64(c.Threads), float64(c.Cols)/tuning.FreeCols))
	}
	if s.Batch > 0 {
		pieces = float64(s.Batch)
	}
	threads := min(float64(c.Threads), max(pieces, 1))
	var work float64
	switch {
	case c.IsGram:
		work = t.gram(c, threads)
	case c.Dense:
		work = t.dense(c)
	case s.Batch > 0: // the threads have one accumulator, and to sort an entry costs about as much as a chain on a CSR's
		work = t.sparse(c, s, 1) + mul(float64(c.Entries), t.Get(CSREntry))
	default:
		work = t.sparse(c, s, threads)
	}
	cleared, merged := t.accumulators(c, s)
	reading := mul(float64(c.DiskBytes), t.Get(DiskByte))
	if work += reading; s.Partitions == 1 && c.Dense && c.Packed { // one thread fetches and copies the rows
		cleared = mul(cleared+reading+t.Read(mul(2, float64(c.Bytes))), threads-1) + cleared
	}
	streamed := mul(reads, float64(c.Bytes), t.sweep(float64(c.Bytes))/t.Get(MemoryByte))

	alone := max(work, mul(streamed, t.Get(MemoryByte))) + cleared + merged
	waves := math.Ceil(float64(s.Partitions) / float64(max(s.Slots-1, 1)))
	shared := max((work+cleared)/t.speedup(threads, pieces), mul(streamed, t.Get(SharedByte))) +
		max(merged/t.speedup(float64(c.Threads), merged/perJob), mul(merged, t.Get(SharedByte)/t.Get(MemoryByte))) + mul(waves+1, perJob)
	if c.Threads == 1 {
		return perCall + alone
	}
	return perCall + min(alone, shared)
}

// products returns 2 for a chain, and 1 for either half.
func (c *Call) products() float64 {
	if c.Multiplies && c.Stride > 0 {
		return 2
	}
	return 1
}

// accumulators returns the time to clear them, and the time to add them, round them into the result and copy V.
func (t *Table) accumulators(c *Call, s *footprint.Schedule) (cleared, merged float64) {
	bytes, partitions := mul(8, float64(c.Cols), float64(c.Stride)), float64(s.Partitions)
	if c.IsGram {
		bytes = mul(8, float64(c.Cols), float64(c.Cols))
	}
	sweeps := mul(2.5, partitions-1)
	switch {
	case c.IsGram: // and mirrored
		sweeps += 6
	case c.ElementBytes < 8:
		sweeps += 4
	case s.Panel < c.Width:
		sweeps += 4
	case c.Stride > c.Width || c.Width == 1:
		sweeps += 3
	}
	if s.IsPaired { // each is filled with v, and then packed together again
		partitions = mul(6, partitions)
	}
	each := max(t.sweep(float64(s.Bytes())+bytes), t.Get(MemoryByte)/2) // at best they are in another core's cache
	return mul(partitions, bytes, each), mul(mul(sweeps, bytes)+mul(4, float64(s.CopyBytes)), each)
}

// sparse returns one thread's time for the products of a sparse X, while so many share the last cache.
func (t *Table) sparse(c *Call, s *footprint.Schedule, threads float64) float64 {
	rows, cols, entries, size := float64(c.Rows), float64(c.Cols), float64(c.Entries), float64(c.ElementBytes)
	width, panel, half := float64(c.Width), float64(s.Panel), float64(c.products()/2)
	entry, row, elementMiss := t.Get(CSREntry), t.Get(CSRRow), t.Get(CSRMiss)
	if c.Packed {
		entry, row, elementMiss = t.Get(PackedEntry), t.Get(PackedRow), t.Get(PackedMiss)
	}
	if c.Width == 1 && half < 1 { // either product alone is more than half of the kernel that does both
		half = 0.9
	}
	if c.Width > 1 {
		// A borrowed CSR costs as much more for each kernel call as it does on one column.
		calls := math.Ceil(width / min(panel, tuning.WidePanel))
		moreEntry, moreRow := max(0, entry-t.Get(PackedEntry)), max(0, row-t.Get(PackedRow))
		entry = mul(calls, t.Get(WideEntry)) + mul(float64(footprint.RoundUp(c.Width, 4)), t.Get(WideColumn), float64((size+24)/32))
		entry, row, elementMiss = entry+mul(calls, moreEntry), mul(entry, tuning.RowWork)+mul(calls, moreRow), 1
	}

	// The first entry in each column finds its row among all of V and the accumulators. Later ones in the same block or run
	// find it in the panel.
	inHand := min(entries, mul(tuning.BlockWork, entries)/footprint.SparseWork(c.Rows, c.Entries))
	if s.Runs > 0 {
		inHand = c.RunEntries(s, c.DiskBytes > 0)
	}
	first := 1 / math.Sqrt(1+mul(inHand/cols, 1+inHand/cols))
	vBytes, sumBytes := 0.0, mul(8, cols, float64(c.Stride))
	if c.Multiplies {
		vBytes = mul(size, cols, width)
	}
	if s.IsPaired { // v lies among the accumulators, and comes with them
		vBytes, sumBytes = 0, mul(2, sumBytes)
	}
	among := func(shared, own float64) float64 {
		if shared+own <= missSizes[1] { // in each core's own cache
			return t.miss(shared + own)
		}
		return t.miss(shared + mul(threads, own))
	}
	whole, panels := among(vBytes, sumBytes), math.Ceil(width/panel)
	misses := func(bytes, later float64) float64 {
		if bytes == 0 {
			return 0
		}
		return mul(panels, lines(bytes/cols/panels), mul(first, whole)+mul(1-first, later))
	}
	vMissed := misses(vBytes, among(vBytes/panels, 0))
	if s.CopyBytes == 0 { // the caller's V has small pages, whose addresses take longer to translate
		vMissed = mul(vMissed, 1+mul(0.5, min(1, vBytes/missSizes[4])))
	}
	missed := vMissed + misses(sumBytes, among(0, sumBytes/panels))

	// z is written once and read once. A run's leaves the cache.
	zBytes := mul(inHand/max(entries, 1), rows, width, size)
	if !c.OwnsZ {
		zBytes = mul(rows, width, size)
	}
	zMissed := mul(c.products(), float64(width*size/cacheLine), among(0, zBytes))
	return mul(entries, mul(half, entry)+mul(elementMiss, missed)) + mul(rows, mul(half, row)+zMissed)
}

// dense returns one thread's time for the products of a dense X.
func (t *Table) dense(c *Call) float64 {
	rows, cols, width, size := float64(c.Rows), float64(c.Cols), float64(c.Width), float64(c.ElementBytes)
	atOnce := c.BlocksAtOnce(footprint.Saturated)
	height := min(mul(float64(c.BlockRows), float64(atOnce)), rows)
	read := mul(rows, cols, size, t.sweep(mul(rows, cols, size)))
	// Each block reads V, and reads and writes the accumulator.
	factorBytes := mul(cols, width, size+8)
	factors := mul(math.Ceil(rows/height), factorBytes, t.sweep(factorBytes), c.products())
	if c.Width == 1 {
		if c.Packed || c.Cols > tuning.DenseStep { // the two products are apart, so memory stands idle during the second
			read += mul(rows, cols, size, t.sweep(0), c.products()-1)
		}
		return max(read, mul(rows, cols, size, t.Get(Flop))) + mul(rows, t.Get(DenseRow)) + float64(factors/2)
	}
	if c.Packed && atOnce > 1 { // the rows are copied
		read = mul(2.5, read)
	}
	if size < 8 { // each block's product is widened
		factors = mul(1.5+2/height, factors)
	} else if c.Width%4 != 0 { // each row of the accumulator ends in a masked store
		factors = mul(1+0.7/height, factors)
	}
	const perRow = 3 // times that on one column
	return read + factors + mul(rows, perRow, t.Get(DenseRow)) + mul(c.products(), t.Gemm(rows, width, cols, size)) + mul(rows, width, size, t.sweep(0))
}

// Gemm returns the time of the arithmetic of a dense m×n×depth product, with the lanes that a narrow result wastes.
func (t *Table) Gemm(m, n, depth, elementBytes float64) float64 {
	lanes := 32 / elementBytes
	if n > 1 {
		n = max(mul(math.Ceil(n/lanes), lanes), mul(1.5, lanes))
	}
	return mul(2, m, n, depth, t.Get(Flop), float64(elementBytes/8))
}

// Syrk is Gemm for one triangle of an n×n product. The tiles on its diagonal are computed whole.
func (t *Table) Syrk(n, depth, elementBytes float64) float64 {
	const diagonalBytes = 256
	return float64(t.Gemm(n, n+diagonalBytes/elementBytes, depth, elementBytes) / 2)
}

// gram returns one thread's time for XᵀWX.
func (t *Table) gram(c *Call, threads float64) float64 {
	rows, cols, entries, size := float64(c.Rows), float64(c.Cols), float64(c.Entries), float64(c.ElementBytes)
	perRow := entries / rows
	if c.Dense || mul(perRow/cols, perRow/cols, tuning.PairsPerWork) >= 1 {
		const copies = 3 // of each row
		return t.Syrk(cols, rows, size) + mul(rows, cols, size, copies, t.sweep(0)) + mul(float64(c.Bytes), t.Get(MemoryByte))
	}
	const lengthsVary = 4.0 / 3 // the mean square of lengths that are spread evenly, over the square of their mean
	pairs := float64(mul(entries, mul(lengthsVary, perRow)+1) / 2)
	return mul(pairs, t.Get(GramPair)+t.miss(mul(4, cols, cols, threads))) + mul(2, entries, t.Get(CSREntry)) + mul(4, rows, t.Get(CSRRow))
}

// Build returns the nanoseconds to build the call's operator, without those of an iterator. That includes what the first
// call takes longer than the others.
func (t *Table) Build(c *Call, fromCSR bool) float64 {
	const perOperator = 25_000
	s, work := c.Schedule(), footprint.SparseWork(c.Rows, c.Entries)
	nanos := perOperator + mul(float64(s.Bytes()), t.Get(NewByte))
	if !c.Packed {
		if !c.Dense {
			nanos += t.Index(float64(c.Rows), float64(c.Entries))
		}
		return nanos
	}
	inMemory, onDisk := float64(c.Bytes-c.DiskBytes), float64(c.DiskBytes)
	const denseShare, streamedRowWork = 0.4, 6 // dense rows are not sorted and keep no index; a streamed row takes several calls
	if c.Dense {
		work = mul(work, denseShare)
	}
	packing := mul(inMemory, t.Get(NewByte))
	if fromCSR { // all threads pack what stays in memory
		packing += mul(work, t.Get(PackingWork))
		share := inMemory / max(inMemory+onDisk, 1)
		packing = mul(packing, share/t.speedup(float64(c.Threads), work/tuning.BlockWork)+1-share)
	} else {
		packing += mul(work+mul(streamedRowWork, float64(c.Rows)), t.Get(StagingWork))
	}
	return nanos + packing + mul(onDisk, t.Get(WrittenByte))
}

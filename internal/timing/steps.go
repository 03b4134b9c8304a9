package timing

import (
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/tuning"
)

// The steps of a general product, in nanoseconds on one thread. A cost that is not measured is the reference machine's,
// scaled by one that is.

// Shared returns the time of work that so many threads can share freely, and whose helpers are at hand.
func (t *Table) Shared(nanos float64, threads int64) float64 {
	return min(nanos, nanos/t.speedup(float64(threads), float64(threads))+perJob/4)
}

// Read returns the time to read or to write so many bytes in order.
func (t *Table) Read(bytes float64) float64 { return mul(bytes, t.Get(MemoryByte)) }

// Allocate returns what so many bytes cost more the first time.
func (t *Table) Allocate(bytes float64) float64 { return mul(bytes, t.Get(NewByte)) }

// Transpose returns the time to move so many elements across the rows of a dense matrix.
func (t *Table) Transpose(elements float64) float64 {
	return mul(elements, 1.2, t.relative(MemoryByte))
}

// TransposeSparse returns the time to turn a sparse matrix with so many entries into one with so many rows.
func (t *Table) TransposeSparse(entries, rows float64) float64 {
	return mul(entries+float64(rows/4), 10, t.relative(SparseTerm))
}

// SparseProduct returns the time of a sparse result with so many terms and rows. Each entry of the left operand selects a
// row of the right one, among so many bytes.
func (t *Table) SparseProduct(terms, rows, selections, selectedBytes float64) float64 {
	return mul(terms, t.Get(SparseTerm)) + mul(rows, 10, t.relative(SparseTerm)) + t.selecting(selections, selectedBytes)
}

// SparseIntoDense is SparseProduct for a dense result.
func (t *Table) SparseIntoDense(terms, selections, selectedBytes float64) float64 {
	return mul(terms, 1.5, t.relative(CSREntry)) + t.selecting(selections, selectedBytes)
}

func (t *Table) selecting(rows, among float64) float64 {
	const waitedLines = 12 // a row's pointer, indices and values are fetched one after another, and a stream's lines together
	return mul(rows, mul(10, t.relative(SparseTerm))+mul(waitedLines, t.miss(among)))
}

// Index returns the time to list a CSR's rows by blocks, which samples its indices.
func (t *Table) Index(rows, entries float64) float64 {
	return mul(rows, t.Get(IndexedRow)) + t.Read(min(entries, mul(cacheLine, rows)))
}

// SparseTimesDense returns the time of a sparse matrix, or its transpose, times so many dense columns, on so many threads. That
// is half of a chain, without its copies and runs. The transpose goes a panel at a time.
func (t *Table) SparseTimesDense(x footprint.Sparse, width, elementBytes, threads int64) float64 {
	if width == 0 {
		return 0
	}
	c := Call{Threads: threads, Bytes: footprint.CSRBytes(x.Rows, x.Entries, elementBytes), Pass: footprint.Pass{
		Rows: x.Rows, Cols: x.Cols, Entries: x.Entries, ElementBytes: elementBytes, Width: width, Multiplies: !x.Transposed,
	}}
	work := footprint.SparseWork(x.Rows, x.Entries)
	blocks, panels := int64(min(work/tuning.BlockWork, tuning.MostPartitions))+1, int64(1)
	if c.Partitions = blocks; x.Transposed {
		panels = footprint.CeilDiv(width, tuning.CopiedPanel)
		c.Width = footprint.CeilDiv(width, panels)
		c.Stride, c.Partitions = c.Width, footprint.SummingPartitions(work, x.Cols, blocks)
	}
	s := footprint.Schedule{Panel: c.Width, Partitions: c.Partitions, SlotLength: footprint.Product(c.Cols, c.Stride), Slots: c.Partitions}
	return mul(float64(panels), t.following(&c, &s))
}

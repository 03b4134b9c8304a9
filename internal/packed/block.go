// Package packed holds a sparse matrix as self-contained row blocks, whose bytes are the same in memory and on disk.
// docs/block-file.md has their format.
package packed

import (
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
)

// Header opens a block. Cols is one more than its greatest column.
type Header struct{ Height, Cols, Entries, Groups, FilledRows, Flags uint32 }

const (
	allOnes = 1 << iota // there are no values
	full                // each row has the first Cols columns, and only the values are stored, in the order of the rows
)

// The limits of the format.
const (
	mostHeight = 1 << 16
	// mostSparseEntries bounds the time of a kernel call. A block with more has one filled row, and takes several.
	mostSparseEntries = 16 << 10
	mostFullOnes      = 1 << 16
)

// Slack is the capacity that a block's bytes need beyond their length, for the kernels to read ahead into.
const Slack = 4 * kernel.IndicesAhead

// HeaderOf returns the header of a block.
func HeaderOf(bytes []byte) Header { return memory.As[Header](bytes)[0] }

func (h Header) has(flag uint32) bool { return h.Flags&flag != 0 }

// Size returns the bytes of the block.
func (h Header) Size(elementBytes int) footprint.Size {
	return footprint.Packed{
		Groups: int64(h.Groups), FilledRows: int64(h.FilledRows), Entries: int64(h.Entries),
		Cols: int64(h.Cols), ElementBytes: int64(elementBytes), Ones: h.has(allOnes), Full: h.has(full),
	}.Block()
}

// Block is a view of a block's bytes.
type Block[T scalar.Float] struct {
	Header
	values  []T
	index   []byte
	groups  []kernel.Group
	numbers []uint16

	ones []T    // at least as many as a kernel call takes
	next []byte // to prefetch
}

// view needs bytes of the size that their header gives.
func view[T scalar.Float](bytes []byte) Block[T] {
	b := Block[T]{Header: HeaderOf(bytes)}
	size := b.Size(scalar.Size[T]())
	values := bytes[footprint.HeaderBytes:]
	b.values = memory.As[T](values[:size.Values])
	if !b.has(full) {
		index := values[footprint.RoundUp(size.Values, footprint.Alignment):]
		groups := index[footprint.RoundUp(size.Indices, footprint.Alignment):]
		b.index, b.groups = index[:size.Indices], memory.As[kernel.Group](groups)[:b.Groups]
		b.numbers = memory.As[uint16](groups[footprint.GroupBytes*b.Groups : cap(groups)])[:b.FilledRows]
	}
	return b
}

func (h Header) indexShift() int { return int(footprint.IndexBytes(int64(h.Cols)) / 2) }

// Dense returns the elements of a full block, which are Height×Cols and compact, or else nil.
func (b *Block[T]) Dense() []T {
	switch {
	case !b.has(full):
		return nil
	case b.has(allOnes):
		return b.ones[:b.Entries]
	}
	return b.values
}

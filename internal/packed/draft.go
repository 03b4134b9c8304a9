package packed

import (
	"slices"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// Draft is a block that has been measured, but not yet written. It borrows its rows, which are laid out as in a CSR.
type Draft[T scalar.Float] struct {
	Header
	rowPtr []int64
	index  []int32
	values []T
	groups []kernel.Group
}

// place is where the next row of some length goes. A sparse block of several rows has few enough entries for it.
type place struct{ row, entry uint16 }

// withPlaces lends a zero place for each length up to longest.
func withPlaces(longest int, use func([]place)) {
	borrowed := scratch.Get[int32](longest + 1)
	clear(borrowed)
	use(memory.As[place](memory.BytesOf(borrowed)))
	scratch.Put(borrowed)
}

func (d *Draft[T]) take(o outline, rowPtr []int64, index []int32, values []T) {
	d.Header = Header{Height: uint32(o.height), Cols: uint32(o.cols), Entries: uint32(o.entries)}
	d.rowPtr, d.index, d.values, d.groups = rowPtr, index, values, d.groups[:0]
}

func (d *Draft[T]) ownValues() []T { return d.values[d.rowPtr[0]:][:d.Entries] }

// measure completes the header.
func (d *Draft[T]) measure() {
	if d.Entries == 0 {
		return
	}
	if !slices.ContainsFunc(d.ownValues(), func(value T) bool { return value != 1 }) {
		d.Flags = allOnes
	}
	switch {
	case int64(d.Height)*int64(d.Cols) == int64(d.Entries) && (d.Flags == 0 || d.Entries <= mostFullOnes):
		d.Flags |= full
	case d.Height == 1:
		d.groups, d.Groups, d.FilledRows = append(d.groups, kernel.Group{Rows: 1, Length: d.Entries}), 1, 1
	default:
		d.groupByLength()
	}
}

// groupByLength is the counting half of a stable sort.
func (d *Draft[T]) groupByLength() {
	starts, longest := d.rowPtr[:d.Height], int64(0)
	for i, start := range starts {
		longest = max(longest, d.rowPtr[i+1]-start)
	}
	withPlaces(int(longest), func(counts []place) {
		for i, start := range starts {
			counts[d.rowPtr[i+1]-start].row++
		}
		for length := 1; length < len(counts); length++ {
			if rows := counts[length].row; rows > 0 {
				d.groups = append(d.groups, kernel.Group{Rows: uint32(rows), Length: uint32(length)})
			}
		}
		d.Groups, d.FilledRows = uint32(len(d.groups)), d.Height-uint32(counts[0].row)
	})
}

// Bytes returns the size of the block.
func (d *Draft[T]) Bytes() int64 { return d.Size(scalar.Size[T]()).Total() }

// Encode writes the block into bytes of its size.
func (d *Draft[T]) Encode(bytes []byte) {
	clear(bytes) // for the padding; it also brings the block into cache in order
	memory.As[Header](bytes)[0] = d.Header
	b := view[T](bytes)
	copy(b.groups, d.groups)
	switch {
	case d.has(full) || d.Entries == 0:
		copy(b.values, d.ownValues())
	case d.indexShift() == 0:
		placeRows(d, &b, b.index)
	case d.indexShift() == 1:
		placeRows(d, &b, memory.As[uint16](b.index))
	default:
		placeRows(d, &b, memory.As[uint32](b.index))
	}
}

type narrowIndex interface{ uint8 | uint16 | uint32 }

func placeRows[T scalar.Float, I narrowIndex](d *Draft[T], b *Block[T], index []I) {
	if d.Height == 1 {
		placeRow(d, d.rowPtr[0], index, b.values, 0)
		return
	}
	withPlaces(int(d.groups[len(d.groups)-1].Length), func(places []place) {
		var next place
		for _, g := range d.groups {
			places[g.Length], next = next, place{next.row + uint16(g.Rows), next.entry + uint16(g.Rows*g.Length)}
		}
		for row, start := range d.rowPtr[:d.Height] {
			if length := d.rowPtr[row+1] - start; length > 0 {
				at := places[length]
				places[length], b.numbers[at.row] = place{at.row + 1, at.entry + uint16(length)}, uint16(row)
				placeRow(d, start, index[at.entry:][:length], b.values, int(at.entry))
			}
		}
	})
}

// placeRow fills index with the row from start on, and puts its values at values[to], if the block has any.
// One loop does both, since its end is a mispredicted branch.
func placeRow[T scalar.Float, I narrowIndex](d *Draft[T], start int64, index []I, values []T, to int) {
	columns := d.index[start:][:len(index)]
	if len(values) == 0 {
		for e, j := range columns {
			index[e] = I(j)
		}
		return
	}
	from, values := d.values[start:][:len(index)], values[to:][:len(index)]
	for e, j := range columns {
		index[e], values[e] = I(j), from[e]
	}
}

package packed

import (
	"slices"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// Draft is a block that has been measured, but not yet written. It borrows its rows, which are laid out as in a CSR.
//
// Their owner may change them at any time, and the kernels trust a block. So each step reads a pointer or an index once,
// and checks that very number against the header before it uses it.
type Draft[T scalar.Float] struct {
	Header
	start  int64 // the first entry
	rowPtr []int64
	index  []int32
	values []T
	groups []kernel.Group
}

// place is where the next row of some length goes. A sparse block of several rows has few enough entries for it.
type place struct{ row, entry uint16 }

// withPlaces calls use with a zeroed place for each row length up to longest, in scratch memory.
func withPlaces(longest int, use func([]place)) {
	borrowed := scratch.Get[int32](longest + 1)
	clear(borrowed)
	use(memory.As[place](memory.BytesOf(borrowed)))
	scratch.Put(borrowed)
}

func (d *Draft[T]) take(o outline, start int64, rowPtr []int64, index []int32, values []T) {
	d.Header = Header{Height: uint32(o.height), Cols: uint32(o.cols), Entries: uint32(o.entries)}
	d.start, d.rowPtr, d.index, d.values, d.groups = start, rowPtr, index, values, d.groups[:0]
}

func (d *Draft[T]) ownValues() []T { return d.values[d.start:][:d.Entries] }

// measure completes the header. It reports false if the rows no longer match it.
func (d *Draft[T]) measure() bool {
	if d.Entries == 0 {
		return true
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
		return d.groupByLength()
	}
	return true
}

// groupByLength counts the rows of each length, which is the first half of a counting sort. It reports whether the
// groups have all of the block's entries.
func (d *Draft[T]) groupByLength() bool {
	start, longest := d.start, int64(0)
	for _, end := range d.rowPtr[1:] {
		start, longest = end, max(longest, end-start)
	}
	grouped := int64(0)
	withPlaces(int(min(longest, int64(d.Entries))), func(counts []place) {
		start := d.start
		for _, end := range d.rowPtr[1:] {
			length := uint64(end - start)
			if length >= uint64(len(counts)) {
				return
			}
			counts[length].row++
			start = end
		}
		for length := 1; length < len(counts); length++ {
			if rows := counts[length].row; rows > 0 {
				d.groups = append(d.groups, kernel.Group{Rows: uint32(rows), Length: uint32(length)})
				grouped += int64(rows) * int64(length)
			}
		}
		d.Groups, d.FilledRows = uint32(len(d.groups)), d.Height-uint32(counts[0].row)
	})
	return grouped == int64(d.Entries)
}

// Bytes returns the size of the block.
func (d *Draft[T]) Bytes() int64 { return d.Size(scalar.Size[T]()).Total() }

// Encode writes the block into bytes of its size. If the rows no longer match the header, the error is
// [rowblock.ErrChanged], and no kernel may see the bytes.
func (d *Draft[T]) Encode(bytes []byte) error {
	clear(bytes) // for the padding; it also brings the block into cache in order
	memory.As[Header](bytes)[0] = d.Header
	b, ok := view[T](bytes), true
	copy(b.groups, d.groups)
	switch {
	case d.has(full) || d.Entries == 0:
		copy(b.values, d.ownValues())
	case d.indexShift() == 0:
		ok = placeRows(d, &b, b.index)
	case d.indexShift() == 1:
		ok = placeRows(d, &b, memory.As[uint16](b.index))
	default:
		ok = placeRows(d, &b, memory.As[uint32](b.index))
	}
	if !ok {
		return rowblock.ErrChanged
	}
	return nil
}

type narrowIndex interface{ uint8 | uint16 | uint32 }

// placeRows copies each row to its place among those of its length, which is the second half of that sort. It reports
// whether the rows filled their groups exactly.
func placeRows[T scalar.Float, I narrowIndex](d *Draft[T], b *Block[T], index []I) (ok bool) {
	if d.Height == 1 {
		return d.rowPtr[1] == d.start+int64(d.Entries) && placeRow(d, d.start, index, b.values, 0)
	}
	withPlaces(int(d.groups[len(d.groups)-1].Length), func(places []place) {
		var next place
		for _, g := range d.groups {
			places[g.Length], next = next, place{next.row + uint16(g.Rows), next.entry + uint16(g.Rows*g.Length)}
		}
		start, last := d.start, d.start+int64(d.Entries)
		for row, end := range d.rowPtr[1:] {
			length := end - start
			if length == 0 {
				continue
			}
			if uint64(length) >= uint64(len(places)) || end > last {
				return
			}
			at := places[length]
			if int(at.row) >= len(b.numbers) || int(at.entry)+int(length) > len(index) {
				return
			}
			places[length], b.numbers[at.row] = place{at.row + 1, at.entry + uint16(length)}, uint16(row)
			if !placeRow(d, start, index[at.entry:][:length], b.values, int(at.entry)) {
				return
			}
			start = end
		}
		// Each group must end where the next began. Then no entry is left for a row of any other length.
		rows := uint32(0)
		for _, g := range d.groups {
			if rows += g.Rows; uint32(places[g.Length].row) != rows {
				return
			}
		}
		ok = true
	})
	return ok
}

// placeRow fills index with the row from start on, and puts its values at values[to], if the block has any.
// One loop does both, since its end is a mispredicted branch. It reports false for a column outside the block.
func placeRow[T scalar.Float, I narrowIndex](d *Draft[T], start int64, index []I, values []T, to int) bool {
	columns, cols := d.index[start:][:len(index)], d.Cols
	if len(values) == 0 {
		for e, j := range columns {
			if uint32(j) >= cols {
				return false
			}
			index[e] = I(j)
		}
		return true
	}
	from, values := d.values[start:][:len(index)], values[to:][:len(index)]
	for e, j := range columns {
		if uint32(j) >= cols {
			return false
		}
		index[e], values[e] = I(j), from[e]
	}
	return true
}

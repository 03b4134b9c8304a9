package packed

import (
	"slices"

	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
)

// Packer cuts rows into blocks. The cuts depend only on the rows and on maxHeight.
type Packer[T scalar.Float] struct {
	maxHeight int
	emit      func(*Draft[T]) error
	draft     Draft[T]
	// The staged rows.
	lengths, index []int32
	values         []T
	cols           int32
}

// Draft is a block that has been measured, but not yet written.
type Draft[T scalar.Float] struct {
	Header
	lengths, index []int32
	values         []T
	groups         []kernel.Group
	places         []place // for each length
}

// place is where the next row of some length goes.
type place struct{ row, entry int32 }

// NewPacker returns a packer that hands each block to emit, which must not keep it.
func NewPacker[T scalar.Float](maxHeight int, emit func(*Draft[T]) error) *Packer[T] {
	return &Packer[T]{maxHeight: min(maxHeight, footprint.MostSparseRows), emit: emit}
}

// Add copies a row whose indices increase.
func (p *Packer[T]) Add(index []int32, values []T) error {
	cols := int32(0)
	if len(index) > 0 {
		cols = index[len(index)-1] + 1
	}
	if !p.hasRoom(len(index), cols) {
		if err := p.Flush(); err != nil {
			return err
		}
	}
	p.lengths, p.cols = append(p.lengths, int32(len(index))), max(p.cols, cols)
	if len(index) > footprint.MostFullEntries { // a block by itself, and too long to stage
		return p.flush(index, values)
	}
	if need := len(p.index) + len(index); need > cap(p.index) {
		size := min(2*need, footprint.BlockWork)
		if need > size {
			size = min(2*need, footprint.MostFullEntries)
		}
		p.index, p.values = append(make([]int32, 0, size), p.index...), append(make([]T, 0, size), p.values...)
	}
	p.index, p.values = append(p.index, index...), append(p.values, values...)
	return nil
}

func (p *Packer[T]) hasRoom(length int, cols int32) bool {
	height, entries := int64(len(p.lengths)), int64(len(p.index))+int64(length)
	if height == int64(p.maxHeight) {
		return false
	}
	staysFull := cols == p.cols && int32(length) == cols && entries == (height+1)*int64(cols)
	return entries+footprint.RowWork*(height+1) <= footprint.BlockWork ||
		staysFull && height%footprint.DenseRows != 0 && entries <= footprint.MostFullEntries
}

// Flush ends the current block, if it has any rows.
func (p *Packer[T]) Flush() error {
	if len(p.lengths) == 0 {
		return nil
	}
	return p.flush(p.index, p.values)
}

func (p *Packer[T]) flush(index []int32, values []T) error {
	d := &p.draft
	d.lengths, d.index, d.values = p.lengths, index, values
	d.measure(p.cols)
	p.lengths, p.index, p.values, p.cols = p.lengths[:0], p.index[:0], p.values[:0], 0
	return p.emit(d)
}

func (d *Draft[T]) measure(cols int32) {
	height, entries := len(d.lengths), len(d.index)
	d.Header, d.groups = Header{Height: uint32(height), Cols: uint32(cols), Entries: uint32(entries)}, d.groups[:0]
	if entries == 0 {
		return
	}
	if !slices.ContainsFunc(d.values, func(value T) bool { return value != 1 }) {
		d.Flags = allOnes
	}
	switch {
	case int64(height)*int64(cols) == int64(entries) && (d.Flags == 0 || entries <= mostFullOnes):
		d.Flags |= full
	case height == 1:
		d.groups, d.Groups, d.FilledRows = append(d.groups, kernel.Group{Rows: 1, Length: d.Entries}), 1, 1
	default:
		d.groupByLength()
	}
}

// groupByLength is the counting half of a stable sort.
func (d *Draft[T]) groupByLength() {
	d.places = append(d.places[:0], make([]place, slices.Max(d.lengths)+1)...)
	for _, length := range d.lengths {
		d.places[length].row++
	}
	var next place
	for length := int32(1); int(length) < len(d.places); length++ {
		if rows := d.places[length].row; rows > 0 {
			d.groups = append(d.groups, kernel.Group{Rows: uint32(rows), Length: uint32(length)})
			d.places[length], next = next, place{next.row + rows, next.entry + rows*length}
		}
	}
	d.Groups, d.FilledRows = uint32(len(d.groups)), uint32(next.row)
}

// Bytes returns the size of the block.
func (d *Draft[T]) Bytes() int64 { return d.Size(scalar.Size[T]()).Total() }

// Encode writes the block, once, into bytes of its size.
func (d *Draft[T]) Encode(bytes []byte) {
	clear(bytes) // for the padding; it also brings the block into cache in order
	memory.As[Header](bytes)[0] = d.Header
	b := view[T](bytes)
	copy(b.groups, d.groups)
	switch {
	case d.has(full):
		copy(b.values, d.values)
	case d.indexShift() == 0:
		placeRows(d, &b, b.index)
	case d.indexShift() == 1:
		placeRows(d, &b, memory.As[uint16](b.index))
	default:
		placeRows(d, &b, memory.As[uint32](b.index))
	}
}

func placeRows[T scalar.Float, I uint8 | uint16 | uint32](d *Draft[T], b *Block[T], index []I) {
	from := 0
	for row, length := range d.lengths {
		if length == 0 {
			continue
		}
		var at place
		if len(d.lengths) > 1 {
			at = d.places[length]
			d.places[length] = place{at.row + 1, at.entry + length}
		}
		b.numbers[at.row] = uint16(row)
		columns := index[at.entry:][:length]
		for e, j := range d.index[from:][:length] {
			columns[e] = I(j)
		}
		if !d.has(allOnes) {
			copy(b.values[at.entry:], d.values[from:][:length])
		}
		from += int(length)
	}
}

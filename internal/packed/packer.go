package packed

import (
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/tuning"
)

// Emit takes the next few blocks, and must not keep them.
type Emit[T scalar.Float] = func([]Draft[T]) error

// Packer cuts rows into blocks as they arrive. The cuts depend only on the rows and on maxHeight.
type Packer[T scalar.Float] struct {
	maxHeight int
	emit      Emit[T]
	draft     [1]Draft[T]
	// The staged rows.
	staged outline
	rowPtr []int64
	index  []int32
	values []T
}

// NewPacker returns a packer that emits one block at a time.
func NewPacker[T scalar.Float](maxHeight int, emit Emit[T]) *Packer[T] {
	return &Packer[T]{maxHeight: maxHeight, emit: emit, rowPtr: []int64{0}}
}

// Add copies a row whose indices increase.
func (p *Packer[T]) Add(index []int32, values []T) error {
	length, cols := int64(len(index)), colsOf(index)
	if !p.staged.hasRoom(length, cols, p.maxHeight) {
		if err := p.Flush(); err != nil {
			return err
		}
	}
	p.staged = p.staged.with(length, cols)
	p.rowPtr = append(p.rowPtr, p.staged.entries)
	if len(index) > tuning.MostFullEntries { // a block by itself, and too long to stage
		return p.flush(index, values)
	}
	if need := len(p.index) + len(index); need > cap(p.index) {
		size := min(2*need, tuning.BlockWork)
		if need > size {
			size = min(2*need, tuning.MostFullEntries)
		}
		p.index, p.values = append(make([]int32, 0, size), p.index...), append(make([]T, 0, size), p.values...)
	}
	p.index, p.values = append(p.index, index...), append(p.values, values...)
	return nil
}

// Flush ends the current block, if it has any rows.
func (p *Packer[T]) Flush() error {
	if p.staged.height == 0 {
		return nil
	}
	return p.flush(p.index, p.values)
}

func (p *Packer[T]) flush(index []int32, values []T) error {
	p.draft[0].take(p.staged, 0, p.rowPtr, index, values)
	if !p.draft[0].measure() {
		return rowblock.ErrChanged
	}
	p.staged, p.rowPtr, p.index, p.values = outline{}, p.rowPtr[:1], p.index[:0], p.values[:0]
	return p.emit(p.draft[:])
}

package packed

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"

	"github.com/ballast/ballast/internal/blockfile"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
)

var errChecksum = errors.New("its checksum is wrong")

// Reader reads consecutive blocks for one thread. It reads those on disk into one buffer, which stays in that core's
// cache, while the system's read-ahead fetches the blocks to come.
//
// While it has a block that is in memory, no block of the store can move. So its user must call Pause before it does
// anything that could wait.
type Reader[T scalar.Float] struct {
	store   *Store[T]
	buffer  buffer
	shelf   *Shelf // or nil
	guards  bool   // it shares the store's guard
	current Block[T]
	viewed  int // one more than the number of the current block, or zero
}

// Reader returns a reader, which must be closed.
func (s *Store[T]) Reader() Reader[T] { return Reader[T]{store: s} }

// Pause lets blocks move. The last one returned is no longer valid, but is quick to get again.
func (r *Reader[T]) Pause() {
	if r.guards {
		r.guards, r.viewed = false, 0
		r.store.guard.RUnlock()
	}
}

// Close gives back the buffer, and forgets the store.
func (r *Reader[T]) Close() {
	r.Pause()
	r.buffer.free()
	*r = Reader[T]{}
}

// Bytes returns a block, which is valid until the next call.
func (r *Reader[T]) Bytes(block int) (bytes []byte, err error) {
	s := r.store
	if r.viewed = 0; r.shelf.block(block) != nil {
		r.Pause()
		return r.shelf.block(block), nil
	}
	if bytes = r.resident(block); bytes != nil {
		return bytes, nil
	}
	if r.Pause(); r.buffer.bytes == nil {
		if r.buffer, err = newBuffer(s.mostBytes); err != nil {
			return nil, err
		}
	}
	bytes = r.buffer.bytes[:s.extents[block].size]
	return bytes, s.read(block, bytes)
}

// resident takes the guard, and returns a block if it is in memory.
func (r *Reader[T]) resident(block int) []byte {
	s := r.store
	if s.wanted.Load() {
		r.Pause()
	}
	if !r.guards {
		s.guard.RLock()
		r.guards = true
	}
	if block < len(s.visible) {
		return s.visible[block]
	}
	return nil
}

// Block is like Bytes, but returns a view that the products can use. Asking for the same one again costs nothing.
func (r *Reader[T]) Block(block int) (*Block[T], error) {
	if r.viewed == block+1 {
		return &r.current, nil
	}
	bytes, err := r.Bytes(block)
	if err != nil {
		return nil, err
	}
	if r.current, r.viewed = view[T](bytes), block+1; r.current.has(allOnes) {
		r.current.ones = ones[T]()
	}
	if r.current.next = r.shelf.block(block + 1); r.guards && block+1 < len(r.store.visible) {
		r.current.next = r.store.visible[block+1]
	}
	return &r.current, nil
}

// These stand in for the values of a block that has none.
var (
	ones32 = sync.OnceValue(func() []byte { return memory.BytesOf(slices.Repeat([]float32{1}, mostFullOnes)) })
	ones64 = sync.OnceValue(func() []byte { return memory.BytesOf(slices.Repeat([]float64{1}, mostFullOnes)) })
)

func ones[T scalar.Float]() []T {
	if scalar.Size[T]() == 4 {
		return memory.As[T](ones32())
	}
	return memory.As[T](ones64())
}

func (s *Store[T]) read(block int, bytes []byte) error {
	first, end := s.FirstRows[block], s.FirstRows[block+1]
	err := blockfile.ReadAt(s.file.File, bytes, s.extents[block].offset)
	if err == nil {
		damage := errChecksum
		if crc32.ChecksumIEEE(bytes) == s.extents[block].checksum {
			damage = verify[T](bytes, int64(end-first), s.EntriesBefore[block+1]-s.EntriesBefore[block], int64(s.Cols))
		}
		if damage == nil {
			return nil
		}
		err = fmt.Errorf("%w: %w", blockfile.ErrCorrupt, damage)
	}
	return fmt.Errorf("%s: the block of rows %d to %d: %w", s.file.name, first, end-1, err)
}

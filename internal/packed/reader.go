package packed

import (
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/ballast/ballast/internal/blockfile"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
)

var errChecksum = errors.New("its checksum is wrong")

// Reader reads consecutive blocks for one thread. It reads those on disk into one buffer, which stays in that core's
// cache, while the system's read-ahead fetches the blocks to come.
type Reader[T scalar.Float] struct {
	store  *Store[T]
	buffer *memory.Block
}

// Reader returns a reader, which must be closed.
func (s *Store[T]) Reader() Reader[T] { return Reader[T]{store: s} }

// Close gives back the buffer.
func (r *Reader[T]) Close() {
	if r.buffer != nil {
		r.store.buffers.Put(r.buffer)
	}
}

// Bytes returns a block, which is valid until the next call.
func (r *Reader[T]) Bytes(block int) (bytes []byte, err error) {
	s := r.store
	if block < len(s.resident.blocks) {
		return s.resident.blocks[block], nil
	}
	if r.buffer == nil {
		if r.buffer, err = s.buffers.Take(int(s.mostBytes) + Slack); err != nil {
			return nil, err
		}
	}
	bytes = r.buffer.Bytes[:s.extents[block].size]
	return bytes, s.read(block, bytes)
}

// Block is like Bytes, but returns a view that the products can use.
func (r *Reader[T]) Block(block int) (Block[T], error) {
	bytes, err := r.Bytes(block)
	if err != nil {
		return Block[T]{}, err
	}
	b := view[T](bytes)
	if b.has(allOnes) {
		b.ones = r.store.ones()
	}
	if resident := r.store.resident.blocks; block+1 < len(resident) {
		b.next = resident[block+1]
	}
	return b, nil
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

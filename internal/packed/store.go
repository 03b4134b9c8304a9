package packed

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"sync"

	"github.com/ballast/ballast/internal/blockfile"
	"github.com/ballast/ballast/internal/diskfile"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
)

// Store is the blocks of a matrix. The first so many are in memory, and the others in a file.
// Readers may run concurrently with each other, but with nothing else.
type Store[T scalar.Float] struct {
	// These have an element for each block, and one more for the whole matrix.
	FirstRows     []int
	EntriesBefore []int64
	Cols          int

	mostEntries, mostBytes int64 // in any block
	extents                []extent
	resident               arena
	file                   blockFile
	buffers                memory.Spares
	ones                   func() []T
}

// NewStore returns a matrix of no rows, which calls create if it comes to need a file.
func NewStore[T scalar.Float](create func() (*os.File, error)) *Store[T] {
	s := &Store[T]{FirstRows: []int{0}, EntriesBefore: []int64{0}, file: blockFile{name: "the spill file", create: create}}
	s.ones = sync.OnceValue(func() []T { return slices.Repeat([]T{1}, int(min(s.mostEntries, mostFullOnes))) })
	return s
}

// StoreOver returns a matrix of no rows, whose blocks are in file, which it will close. [Store.Note] lists them.
func StoreOver[T scalar.Float](file *os.File) *Store[T] {
	s := NewStore[T](nil)
	s.file.File, s.file.name = file, file.Name()
	diskfile.ReadAhead(file)
	return s
}

// Note adds a block that is in the file already.
func (s *Store[T]) Note(offset int64, r blockfile.Record) error {
	return s.list(extent{offset, int64(r.Bytes), r.Checksum, true}, r.Rows, r.Entries)
}

func (s *Store[T]) list(e extent, rows, entries uint32) error {
	n := len(s.extents)
	if int64(rows) > int64(math.MaxInt-s.FirstRows[n]) || e.size > math.MaxInt-Slack {
		return errors.New("the matrix is too large for this machine's int")
	}
	s.FirstRows, s.EntriesBefore = append(s.FirstRows, s.FirstRows[n]+int(rows)), append(s.EntriesBefore, s.EntriesBefore[n]+int64(entries))
	s.extents, s.mostEntries, s.mostBytes = append(s.extents, e), max(s.mostEntries, int64(entries)), max(s.mostBytes, e.size)
	return nil
}

// Blocks returns the number of blocks.
func (s *Store[T]) Blocks() int { return len(s.extents) }

// ResidentBytes returns the size of the blocks in memory.
func (s *Store[T]) ResidentBytes() int64 { return s.resident.bytes }

// NextToLoad returns the first block that is not in memory, and its size, which is zero if there is none.
func (s *Store[T]) NextToLoad() (block int, size int64) {
	if block = len(s.resident.blocks); block < len(s.extents) {
		size = s.extents[block].size
	}
	return block, size
}

// Append adds blocks. They can be resident only if all those before them are. After an error, only Close may follow.
func (s *Store[T]) Append(drafts []Draft[T], resident bool) error {
	first := len(s.resident.blocks)
	for i := range drafts {
		d := &drafts[i]
		err := s.list(extent{size: d.Bytes()}, d.Height, d.Entries)
		if s.Cols = max(s.Cols, int(d.Cols)); err == nil && resident {
			_, err = s.resident.push(int(d.Bytes()))
		} else if err == nil {
			err = s.spill(d)
		}
		if err != nil {
			return err
		}
	}
	if resident {
		return encodeAll(drafts, s.resident.blocks[first:])
	}
	return nil
}

// spill writes the last block to the file.
func (s *Store[T]) spill(d *Draft[T]) error {
	size := int(d.Bytes())
	buffer, err := s.buffers.Take(size + Slack)
	if err != nil {
		return err
	}
	defer s.buffers.Put(buffer)
	if err := d.Encode(buffer.Bytes[:size]); err != nil {
		return err
	}
	s.extents[len(s.extents)-1], err = s.file.write(buffer.Bytes[:size])
	return err
}

// Load brings the block of NextToLoad into memory.
func (s *Store[T]) Load() error {
	if err := s.file.flush(); err != nil {
		return err
	}
	block := len(s.resident.blocks)
	bytes, err := s.resident.push(int(s.extents[block].size))
	if err != nil {
		return err
	}
	if err := s.read(block, bytes); err != nil {
		return errors.Join(err, s.resident.truncate(block))
	}
	return nil
}

// Evict moves the last blocks to the file, until at most keep bytes are in memory.
func (s *Store[T]) Evict(ctx context.Context, keep int64) error {
	if s.resident.bytes <= keep {
		return nil
	}
	kept := len(s.resident.blocks)
	for left := s.resident.bytes; kept > 0 && left > keep; left -= s.extents[kept].size {
		kept--
	}
	// Nothing changes unless every block reaches the file.
	moved := slices.Clone(s.extents[kept:len(s.resident.blocks)])
	for i, bytes := range s.resident.blocks[kept:] {
		err := ctx.Err()
		if err == nil && !moved[i].written {
			moved[i], err = s.file.write(bytes)
		}
		if err != nil {
			return errors.Join(err, s.file.flush())
		}
	}
	if err := s.file.flush(); err != nil {
		return err
	}
	copy(s.extents[kept:], moved)
	return s.resident.truncate(kept)
}

// Settle must follow Append, before any reader starts. It also gives back the memory that holds no block.
func (s *Store[T]) Settle() error {
	s.resident.trim()
	return errors.Join(s.file.flush(), s.buffers.Free())
}

// Close frees the blocks and closes the file.
func (s *Store[T]) Close() error {
	err := errors.Join(s.resident.truncate(0), s.buffers.Free())
	if s.file.File != nil {
		err = errors.Join(err, s.file.Close())
	}
	return err
}

package packed

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ballast/ballast/internal/blockfile"
	"github.com/ballast/ballast/internal/diskfile"
	"github.com/ballast/ballast/internal/scalar"
)

// Store is the blocks of a matrix. The first so many are in memory, and the others in a file.
//
// Its methods must not run concurrently with each other. Once the last block has been added, readers may run at any time,
// during Load and Evict too.
type Store[T scalar.Float] struct {
	// These have an element for each block, and one more for the whole matrix.
	FirstRows     []int
	EntriesBefore []int64
	Cols          int

	mostBytes int64 // in any block
	extents   []extent
	resident  arena
	file      blockFile
	lost      error // why blocks that were only on their way to the file never got there

	// Readers see the resident blocks through visible, and share guard while they use one. They let go of it between
	// blocks if it is wanted.
	visible [][]byte
	guard   sync.RWMutex
	wanted  atomic.Bool
}

// NewStore returns a matrix of no rows, which calls create if it comes to need a file.
func NewStore[T scalar.Float](create func() (*os.File, error)) *Store[T] {
	return &Store[T]{FirstRows: []int{0}, EntriesBefore: []int64{0}, file: blockFile{name: "the spill file", create: create}}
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
	s.extents, s.mostBytes = append(s.extents, e), max(s.mostBytes, e.size)
	return nil
}

// Blocks returns the number of blocks.
func (s *Store[T]) Blocks() int { return len(s.extents) }

// ResidentBytes returns the size of the blocks in memory.
func (s *Store[T]) ResidentBytes() int64 { return s.resident.bytes }

// NextToLoad returns the size of the first block that is not in memory, or zeros if there is none.
func (s *Store[T]) NextToLoad() (rows int, bytes int64) {
	if block := len(s.resident.blocks); block < len(s.extents) {
		return s.FirstRows[block+1] - s.FirstRows[block], s.extents[block].size
	}
	return 0, 0
}

// show lets readers see the first n resident blocks, and returns once none of them is using another.
func (s *Store[T]) show(n int) {
	s.wanted.Store(true)
	s.guard.Lock()
	defer s.guard.Unlock()
	s.visible = s.resident.blocks[:n]
	s.wanted.Store(false)
}

// Append adds blocks. If resident is set it keeps them in memory, as long as all those before them are and the system
// grants the mappings. After an error, no reader may start.
func (s *Store[T]) Append(drafts []Draft[T], resident bool) error {
	first := len(s.resident.blocks)
	for i := range drafts {
		d := &drafts[i]
		resident = resident && len(s.resident.blocks) == len(s.extents)
		if err := cmp.Or(s.lost, s.list(extent{size: d.Bytes()}, d.Height, d.Entries)); err != nil {
			return err
		}
		if s.Cols = max(s.Cols, int(d.Cols)); resident {
			if _, err := s.resident.push(int(d.Bytes())); err == nil {
				continue
			}
		}
		if err := s.spill(d); err != nil {
			return err
		}
	}
	defer s.show(len(s.resident.blocks))
	return encodeAll(drafts[:len(s.resident.blocks)-first], s.resident.blocks[first:])
}

// spill writes the last block to the file.
func (s *Store[T]) spill(d *Draft[T]) (err error) {
	b, err := newBuffer(d.Bytes())
	if err != nil {
		return err
	}
	defer b.free()
	if err := d.Encode(b.bytes[:d.Bytes()]); err != nil {
		return err
	}
	s.extents[len(s.extents)-1], err = s.file.write(b.bytes[:d.Bytes()])
	return err
}

// flush completes the writes of Append. If it fails, the store has lost blocks, and keeps saying so.
func (s *Store[T]) flush() error {
	s.lost = cmp.Or(s.lost, s.file.flush())
	return s.lost
}

// Load brings the block of NextToLoad into memory. If the system refuses a mapping, the error is [memory.ErrRefused].
func (s *Store[T]) Load() error {
	if err := s.flush(); err != nil {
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
	s.show(block + 1)
	return nil
}

// Evict moves the last blocks to the file, until at most keep bytes are in memory. A block is written only the first
// time. Unless every block reaches the file, nothing changes, on the disk either.
func (s *Store[T]) Evict(ctx context.Context, keep int64) error {
	if s.resident.bytes <= keep {
		return nil
	}
	if err := s.flush(); err != nil {
		return err
	}
	kept := len(s.resident.blocks)
	for left := s.resident.bytes; kept > 0 && left > keep; left -= s.extents[kept].size {
		kept--
	}
	moved := slices.Clone(s.extents[kept:len(s.resident.blocks)])
	for i, bytes := range s.resident.blocks[kept:] {
		err := ctx.Err()
		if err == nil && !moved[i].written {
			moved[i], err = s.file.write(bytes)
		}
		if err != nil {
			return errors.Join(err, s.file.discard())
		}
	}
	if err := s.file.flush(); err != nil {
		return err
	}
	for i, e := range moved {
		if !s.extents[kept+i].written { // a reader may be looking at the others
			s.extents[kept+i] = e
		}
	}
	s.show(kept)
	return s.resident.truncate(kept)
}

// Settle must follow Append, before any reader starts. It also gives back the memory that holds no block.
func (s *Store[T]) Settle() error {
	s.resident.trim()
	return s.flush()
}

// Close frees the blocks and closes the file.
func (s *Store[T]) Close() error {
	s.show(0)
	err := s.resident.truncate(0)
	if s.file.File != nil {
		err = errors.Join(err, s.file.Close())
	}
	return err
}

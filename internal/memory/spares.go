package memory

import (
	"errors"
	"sync"
	"sync/atomic"
)

// Spares keeps blocks between uses: as many as have been in use at once. It is safe for concurrent use.
type Spares struct {
	mu     sync.Mutex
	blocks []*Block
	bytes  atomic.Int64
}

// Take returns a block of at least size bytes, with unspecified contents.
func (s *Spares) Take(size int) (*Block, error) {
	if b := s.pop(); b != nil {
		if len(b.Bytes) >= size {
			return b, nil
		}
		if err := s.free(b); err != nil {
			return nil, err
		}
	}
	b, err := NewBlock(size)
	if err == nil {
		s.bytes.Add(int64(size))
	}
	return b, err
}

// Bytes returns the size of all the blocks, in use or not.
func (s *Spares) Bytes() int64 { return s.bytes.Load() }

func (s *Spares) free(b *Block) error {
	s.bytes.Add(-int64(len(b.Bytes)))
	return b.Free()
}

func (s *Spares) pop() (b *Block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.blocks) - 1; last >= 0 {
		b, s.blocks = s.blocks[last], s.blocks[:last]
	}
	return b
}

// Put takes back a block from Take, or nil.
func (s *Spares) Put(b *Block) {
	if b != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.blocks = append(s.blocks, b)
	}
}

// Free frees the blocks that are not in use.
func (s *Spares) Free() (err error) {
	for b := s.pop(); b != nil; b = s.pop() {
		err = errors.Join(err, s.free(b))
	}
	return err
}

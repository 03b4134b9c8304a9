package packed

// Shelf keeps a run of blocks from disk, for a pass that needs each of them several times.
type Shelf struct {
	first  int
	blocks [][]byte // nil for one that is not here
}

// BlockBytes returns the size of a block.
func (s *Store[T]) BlockBytes(block int) int64 { return s.extents[block].size }

// Shelve gives each of the blocks from ≤ i < to its place in memory, which must have [Slack] beyond their sizes.
// [Reader.Stock] must then fill every place.
func (s *Store[T]) Shelve(shelf *Shelf, from, to int, memory []byte) {
	shelf.first, shelf.blocks = from, shelf.blocks[:0]
	for block := from; block < to; block++ {
		size := s.BlockBytes(block)
		shelf.blocks, memory = append(shelf.blocks, memory[:size]), memory[size:]
	}
}

// Stock reads a block into its place on the shelf, unless it is in memory anyway.
func (r *Reader[T]) Stock(shelf *Shelf, block int) error {
	place := &shelf.blocks[block-shelf.first]
	if r.resident(block) != nil {
		*place = nil
		return nil
	}
	r.Pause()
	return r.store.read(block, *place)
}

// From makes the reader take blocks from a stocked shelf, where that has them.
func (r *Reader[T]) From(shelf *Shelf) { r.shelf = shelf }

func (s *Shelf) block(block int) []byte {
	if s == nil || uint(block-s.first) >= uint(len(s.blocks)) {
		return nil
	}
	return s.blocks[block-s.first]
}

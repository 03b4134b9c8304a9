package sparse

import "math/bits"

// columnSet gives each of its columns' place among them, in a time that depends on their number and hardly on the
// width of the matrix. It is a tree of bitmaps: bit k of a level says that word k of the level below is not zero.
type columnSet struct {
	cols         int
	levels       [][]uint64 // the columns first
	before       []int32    // for each of their words that is not zero, the columns in earlier words
	words, spare []int32
}

const (
	topWords    = 64 // are cheaper to scan than to index
	bitsAtATime = 4
)

func newColumnSet(cols int) *columnSet {
	n := cols/64 + 1
	s := &columnSet{cols: cols, before: make([]int32, n), words: make([]int32, n+bitsAtATime), spare: make([]int32, n+bitsAtATime)}
	for s.levels = append(s.levels, make([]uint64, n)); n > topWords || len(s.levels) < 2; {
		n = n/64 + 1
		s.levels = append(s.levels, make([]uint64, n))
	}
	return s
}

// mark adds columns to the lowest level alone, and returns how many were new. unmark must take them out before any other use.
//
//go:noinline
func (s *columnSet) mark(columns []int32) (added int64) {
	bitmap, cols := s.levels[0], uint(s.cols)
	for _, j := range columns {
		require(uint(j) < cols, changedIndex)
		word, bit := &bitmap[uint32(j)/64], uint64(1)<<(uint32(j)%64)
		added += int64(oneIf(*word&bit == 0))
		*word |= bit
	}
	return added
}

//go:noinline
func (s *columnSet) unmark(columns []int32) {
	bitmap := s.levels[0]
	for _, j := range columns {
		bitmap[uint32(j)/64] = 0
	}
}

// insert stays a call, which lets the compiler keep its variables in registers.
//
//go:noinline
func (s *columnSet) insert(columns []int32) {
	bitmap, upper := s.levels[0], s.levels[1]
	for _, j := range columns {
		k := uint32(j) / 64
		bitmap[k] |= 1 << (uint32(j) % 64)
		upper[k/64] |= 1 << (k % 64)
	}
	for level, bitmap := range s.levels[2:] {
		for _, j := range columns {
			k := uint32(j) >> (6 * (level + 2) & 31)
			bitmap[k/64] |= 1 << (k % 64)
		}
	}
}

// rank makes place valid. It returns the words that clear needs, which must come before the next insert.
func (s *columnSet) rank() (used []int32) {
	words, spare, n := s.words, s.spare, 0
	for k, word := range s.levels[len(s.levels)-1] {
		words[n] = int32(k)
		n += oneIf(word != 0)
	}
	for level := len(s.levels) - 1; level > 0; level-- {
		words, spare, n = spare, words, expand(s.levels[level], words[:n], spare)
	}
	bitmap, before, size := s.levels[0], s.before, 0
	for _, k := range words[:n] {
		before[k] = int32(size)
		size += bits.OnesCount64(bitmap[k])
	}
	return words[:n]
}

// place returns how many of a set's columns are less than j.
func place(bitmap []uint64, before []int32, j int32) int {
	k := uint32(j) / 64
	return int(before[k]) + bits.OnesCount64(bitmap[k]&(1<<(uint32(j)%64)-1))
}

func (s *columnSet) clear(used []int32) {
	bitmap := s.levels[0]
	for _, k := range used {
		bitmap[k] = 0
	}
}

// expand moves the bits of the given words into list, and returns their number. It writes bitsAtATime, even if there
// are fewer, which spares most words a branch that cannot be predicted.
func expand(bitmap []uint64, words, list []int32) (n int) {
	for _, k := range words {
		word, at := bitmap[k], n
		bitmap[k], n = 0, n+bits.OnesCount64(word)
		for ; word != 0; at += bitsAtATime {
			next := (*[bitsAtATime]int32)(list[at:])
			next[0], word = k<<6|int32(bits.TrailingZeros64(word)), word&(word-1)
			next[1], word = k<<6|int32(bits.TrailingZeros64(word)), word&(word-1)
			next[2], word = k<<6|int32(bits.TrailingZeros64(word)), word&(word-1)
			next[3], word = k<<6|int32(bits.TrailingZeros64(word)), word&(word-1)
		}
	}
	return n
}

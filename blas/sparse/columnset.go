package sparse

import (
	"math/bits"
	"slices"
)

// columnSet is a set of columns that lists them in order, in a time that depends on their number and hardly on the
// width of the matrix. It is a tree of bitmaps: bit k of a level says that word k of the level below is not zero.
type columnSet struct {
	levels [][]uint64 // the columns first
	// words lists the words of the first level that are not zero, with room for a spare write.
	// The higher levels are empty except within drain.
	words, spare []int32
}

// topWords is the most words that cost less to scan than to index.
const topWords = 16

func newColumnSet(cols int) columnSet {
	words := cols/64 + 1
	s := columnSet{levels: [][]uint64{make([]uint64, words)}, words: make([]int32, words+2), spare: make([]int32, words+2)}
	for words > topWords {
		words = words/64 + 1
		s.levels = append(s.levels, make([]uint64, words))
	}
	return s
}

// add inserts columns. It takes and returns the length of s.words.
func (s *columnSet) add(columns []int32, used int) int {
	return mark(s.levels[0], columns, s.words, used)
}

// count empties the set, and returns how many columns it had.
func (s *columnSet) count(used int) (n int64) {
	bitmap := s.levels[0]
	for _, k := range s.words[:used] {
		n += int64(bits.OnesCount64(bitmap[k]))
		bitmap[k] = 0
	}
	return n
}

// drain empties the set into columns, in increasing order. Their length must be its count.
func (s *columnSet) drain(used int, columns []int32) {
	words, spare := s.words[:used], s.spare
	if len(words) <= topWords/2 {
		slices.Sort(words)
	} else {
		for _, level := range s.levels[1:] {
			words = words[:mark(level, words, words, 0)]
		}
		top := s.levels[len(s.levels)-1]
		words = words[:0]
		for k, word := range top {
			if word != 0 {
				words = append(words, int32(k))
			}
		}
		for level := len(s.levels) - 1; level > 0; level-- {
			words, spare = spare[:expand(s.levels[level], words, spare)], words[:cap(words)]
		}
	}
	bitmap, n := s.levels[0], 0
	for _, k := range words {
		for word := bitmap[k]; word != 0; word &= word - 1 {
			columns[n] = k<<6 | int32(bits.TrailingZeros64(word))
			n++
		}
		bitmap[k] = 0
	}
}

// mark sets the listed bits. It lists each word that was zero in words[used:], and returns where that list ends.
func mark(bitmap []uint64, list, words []int32, used int) int {
	for _, j := range list {
		word := bitmap[j>>6]
		bitmap[j>>6] = word | 1<<(j&63)
		words[used] = j >> 6
		used += oneIf(word == 0)
	}
	return used
}

// expand moves the bits of the listed words into list, and returns their number. It takes two bits at a time, even
// if there is only one, which spares most words a branch that cannot be predicted.
func expand(bitmap []uint64, words, list []int32) (n int) {
	for _, k := range words {
		word := bitmap[k]
		bitmap[k] = 0
		for at, end := n, n+bits.OnesCount64(word); ; at += 2 {
			list[at] = k<<6 | int32(bits.TrailingZeros64(word))
			word &= word - 1
			list[at+1] = k<<6 | int32(bits.TrailingZeros64(word))
			if word &= word - 1; word == 0 {
				n = end
				break
			}
		}
	}
	return n
}

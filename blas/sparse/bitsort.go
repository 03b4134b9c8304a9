package sparse

import (
	"math/bits"
	"slices"
)

// bitSorter sorts distinct columns, in a time that depends on their number and hardly on the width of the matrix.
// It is a tree of bitmaps, empty between calls: bit k of a level says that word k of the level below is not zero.
type bitSorter struct {
	levels       [][]uint64 // the columns first
	words, spare []int32
}

const (
	topWords     = 64 // are cheaper to scan than to index
	fewestToSort = 12 // by bitmaps: for fewer, comparisons cost less than that scan
	bitsAtATime  = 4
)

func newBitSorter(cols int) bitSorter {
	words := cols/64 + 1
	s := bitSorter{[][]uint64{make([]uint64, words)}, make([]int32, words+bitsAtATime), make([]int32, words+bitsAtATime)}
	for words > topWords {
		words = words/64 + 1
		s.levels = append(s.levels, make([]uint64, words))
	}
	return s
}

func (s *bitSorter) sort(columns []int32) {
	if slices.IsSorted(columns) {
		return
	}
	if len(columns) < fewestToSort {
		slices.Sort(columns)
		return
	}
	for level, bitmap := range s.levels {
		mark(bitmap, columns, uint(6*level))
	}
	words, spare, n := s.words, s.spare, 0
	for k, word := range s.levels[len(s.levels)-1] {
		words[n] = int32(k)
		n += oneIf(word != 0)
	}
	for level := len(s.levels) - 1; level > 0; level-- {
		words, spare, n = spare, words, expand(s.levels[level], words[:n], spare)
	}
	bitmap, at := s.levels[0], 0
	for _, k := range words[:n] {
		for word := bitmap[k]; word != 0; word &= word - 1 {
			columns[at] = k<<6 | int32(bits.TrailingZeros64(word))
			at++
		}
		bitmap[k] = 0
	}
}

// mark sets bit j>>shift for each column j.
func mark(bitmap []uint64, columns []int32, shift uint) {
	for _, j := range columns {
		bit := uint32(j) >> (shift & 31)
		bitmap[bit>>6] |= 1 << (bit & 63)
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

package triplet

import (
	"slices"

	"github.com/ballast/ballast/internal/scalar"
)

// longestInsertion is the length of row up to which insertion beats a radix sort.
const longestInsertion = 64

// Sorter puts rows in column order, stably and in linear time. It keeps its workspace from row to row.
type Sorter[T scalar.Float] struct {
	cols   []int32
	values []T
}

// Sort orders a row in place. No column may be negative.
func (s *Sorter[T]) Sort(cols []int32, values []T) {
	switch {
	case len(cols) <= longestInsertion:
		insertionSort(cols, values)
	case !slices.IsSorted(cols):
		s.radixSort(cols, values)
	}
}

// Merge sorts a row, writes it to dstCols and dstValues with repeated columns summed, and returns its new length.
// The destination may overlap the row if it starts no later.
func (s *Sorter[T]) Merge(dstCols []int32, dstValues []T, cols []int32, values []T) (length int) {
	s.Sort(cols, values)
	previous := int32(-1)
	for k, col := range cols {
		if col == previous {
			dstValues[length-1] += values[k]
			continue
		}
		dstCols[length], dstValues[length], previous = col, values[k], col
		length++
	}
	return length
}

func insertionSort[T scalar.Float](cols []int32, values []T) {
	values = values[:len(cols)]
	for k := 1; k < len(cols); k++ {
		col, value, place := cols[k], values[k], k
		for ; place > 0 && cols[place-1] > col; place-- {
			cols[place], values[place] = cols[place-1], values[place-1]
		}
		cols[place], values[place] = col, value
	}
}

// radixSort makes a counting sort on each byte that the columns use, from the lowest up.
func (s *Sorter[T]) radixSort(cols []int32, values []T) {
	largest := slices.Max(cols)
	for shift := 0; largest>>shift != 0; shift += 8 {
		s.cols, s.values = append(s.cols[:0], cols...), append(s.values[:0], values...)
		var next [256]int
		for _, col := range cols {
			next[uint8(col>>shift)]++
		}
		start := 0
		for digit, count := range next {
			next[digit], start = start, start+count
		}
		for k, col := range s.cols {
			place := &next[uint8(col>>shift)]
			cols[*place], values[*place] = col, s.values[k]
			*place++
		}
	}
}

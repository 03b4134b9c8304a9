package triplet

import (
	"slices"

	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/tuning"
)

// Compress returns the matrix of the blocks' entries, with each row in column order and repeated entries summed.
// The blocks must have been packed for that many rows, and are left as they are.
func Compress[T scalar.Float](rows int, blocks []Block[T]) (rowPtr []int64, colIdx []int32, values []T) {
	c := compression[T]{blocks: blocks, starts: make([]int, bands+1), ends: make([]int, bands)}
	for i := range blocks {
		for band, start := range blocks[i].starts {
			c.starts[band] += int(start)
		}
	}
	total := c.starts[bands]
	c.rowPtr, c.colIdx, c.values = memory.Make[int64](rows+1), memory.Make[int32](total), memory.Make[T](total)
	pool.Run(&c, bands, pool.Plan(float64(tuning.NanosPerEntrySorted*float64(total))+float64(rows)))

	kept := c.closeGaps()
	if kept < total-total/4 {
		return c.rowPtr, slices.Clone(c.colIdx[:kept]), slices.Clone(c.values[:kept])
	}
	return c.rowPtr, c.colIdx[:kept], c.values[:kept]
}

// compression is a job with one piece for each band.
type compression[T scalar.Float] struct {
	blocks       []Block[T]
	starts, ends []int // each band's place in colIdx and values; summing makes it end early
	rowPtr       []int64
	colIdx       []int32
	values       []T
}

// rowEnds returns a band's part of rowPtr[1:], and its first row.
func (c *compression[T]) rowEnds(band int) (ends []int64, firstRow int32) {
	rows := int64(len(c.rowPtr) - 1)
	shift := bandShift(int(rows))
	first, end := min(int64(band)<<shift, rows), min(int64(band+1)<<shift, rows)
	return c.rowPtr[1:][first:end], int32(first)
}

func (c *compression[T]) Do(band int) {
	c.sortByRow(band)
	ends, _ := c.rowEnds(band)
	var sorter Sorter[T]
	start, kept := c.starts[band], c.starts[band]
	for i, end := range ends {
		kept += sorter.Merge(c.colIdx[kept:], c.values[kept:], c.colIdx[start:end], c.values[start:end])
		start, ends[i] = int(end), int64(kept)
	}
	c.ends[band] = kept
}

// sortByRow puts a band's entries into colIdx and values, by a counting sort on their rows. It works in rowPtr: a row's
// element first counts its entries, then tracks where the next one goes, and so finishes as the row's end.
func (c *compression[T]) sortByRow(band int) {
	next, firstRow := c.rowEnds(band)
	for i := range c.blocks {
		for _, e := range c.blocks[i].band(band) {
			next[e.Row-firstRow]++
		}
	}
	start := int64(c.starts[band])
	for i, count := range next {
		next[i], start = start, start+count
	}
	colIdx, values := c.colIdx, c.values
	for i := range c.blocks {
		for _, e := range c.blocks[i].band(band) {
			place := next[e.Row-firstRow]
			next[e.Row-firstRow] = place + 1
			colIdx[place], values[place] = e.Col, e.Value
		}
	}
}

// closeGaps moves the bands together, over the gaps left by summing repeated entries. It returns the number of entries.
func (c *compression[T]) closeGaps() (kept int) {
	for band, end := range c.ends {
		start := c.starts[band]
		if gap := int64(start - kept); gap > 0 {
			copy(c.colIdx[kept:], c.colIdx[start:end])
			copy(c.values[kept:], c.values[start:end])
			ends, _ := c.rowEnds(band)
			for i := range ends {
				ends[i] -= gap
			}
		}
		kept += end - start
	}
	return kept
}

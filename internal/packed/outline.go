package packed

import (
	"github.com/ballast/ballast/internal/tuning"
)

// outline is the size of a block that is being filled. It decides where blocks are cut.
type outline struct{ height, entries, cols int64 }

// colsOf returns one more than the last of a row's indices.
func colsOf(row []int32) int64 {
	if len(row) == 0 {
		return 0
	}
	return int64(row[len(row)-1]) + 1
}

func (o outline) with(length, cols int64) outline {
	return outline{o.height + 1, o.entries + length, max(o.cols, cols)}
}

// hasRoom reports whether a row with so many entries and columns joins the block. An empty block takes any.
func (o outline) hasRoom(length, cols int64, maxHeight int) bool {
	entries := o.entries + length
	return o.height == 0 || o.height < int64(maxHeight) && (entries+tuning.RowWork*(o.height+1) <= tuning.BlockWork || o.staysFull(length, cols))
}

func (o outline) staysFull(length, cols int64) bool {
	return cols == o.cols && length == cols && o.entries == o.height*cols &&
		o.height%tuning.DenseRows != 0 && o.entries+length <= tuning.MostFullEntries
}

package libsvm

import (
	"io"
	"iter"
	"os"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/textfile"
)

// streamedPieceBytes bounds the read-ahead. Parsed rows take up to ten times their text, if they are only labels.
const streamedPieceBytes = 96 << 10

// Row is one line of a file.
type Row[T blas.Float] struct {
	Label      T
	QueryID    int64
	HasQueryID bool
	Features   sparse.Vector[T] // valid until the next row
	Dropped    int              // the number of features that [DropExtraFeatures] left out
}

// Rows yields the rows of r, reading ahead by a few megabytes for each thread, or by one line if that is longer.
// Its memory does not grow with the number of rows. An error is the last thing it yields, after every row before
// the fault, and is the one that [Read] would return.
func Rows[T blas.Float](r io.Reader, options ...Option) iter.Seq2[Row[T], error] {
	return routinesFor[T]().rows(r, options)
}

func rows[T blas.Float](r io.Reader, options []Option) iter.Seq2[Row[T], error] {
	return func(yield func(Row[T], error) bool) {
		if err := eachRow(r, options, yield); err != nil {
			yield(Row[T]{}, err)
		}
	}
}

// FileRows is [Rows] on the file at path, which each loop opens anew and closes. Its errors name the file.
func FileRows[T blas.Float](path string, options ...Option) iter.Seq2[Row[T], error] {
	return routinesFor[T]().fileRows(path, options)
}

func fileRows[T blas.Float](path string, options []Option) iter.Seq2[Row[T], error] {
	return func(yield func(Row[T], error) bool) {
		_, err := textfile.Load(path, func(r *os.File) (struct{}, error) { return struct{}{}, eachRow(r, options, yield) })
		if err != nil {
			yield(Row[T]{}, err)
		}
	}
}

func eachRow[T blas.Float](r io.Reader, options []Option, yield func(Row[T], error) bool) error {
	c, err := newConfig(options)
	if err != nil {
		return err
	}
	c.text.PieceBytes = min(c.text.PieceBytes, streamedPieceBytes)
	for next, err := range (&parser[T]{config: c}).parts(r) {
		if err != nil {
			return err
		}
		start := 0
		for i, length := range next.lengths {
			end := start + int(length.kept)
			row := Row[T]{
				Label:    next.labels[i],
				Features: sparse.Vector[T]{Indices: next.colIdx[start:end:end], Values: next.values[start:end:end]},
				Dropped:  int(length.dropped),
			}
			if next.queries == withQueries {
				row.QueryID, row.HasQueryID = next.queryIDs[i], true
			}
			if !yield(row, nil) {
				return nil
			}
			start = end
		}
	}
	return nil
}

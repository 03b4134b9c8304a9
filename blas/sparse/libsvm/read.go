package libsvm

import (
	"io"
	"os"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/textfile"
)

// Dataset is the content of a file.
type Dataset[T blas.Float] struct {
	X        *sparse.CSR[T]
	Labels   []T     // one for each row
	QueryIDs []int64 // one for each row, or nil if the file has none
	Dropped  int64   // the number of features that [DropExtraFeatures] left out
}

// Read returns the data in r. Without [Columns], the last column is the one with the largest index.
// Zeros that are written out are stored, and input with no rows gives a matrix with none.
// Bad input, or a failure of r, gives a [*ParseError] and no data.
func Read[T blas.Float](r io.Reader, options ...Option) (*Dataset[T], error) {
	return routinesFor[T]().read(r, options)
}

func read[T blas.Float](r io.Reader, options []Option) (*Dataset[T], error) {
	c, err := newConfig(options)
	if err != nil {
		return nil, err
	}
	var runs []run[T]
	for next, err := range (&parser[T]{config: c, keeps: true}).parts(r) {
		if err != nil {
			return nil, err
		}
		runs = append(runs, next.copied)
	}
	return join(runs, c)
}

// ReadFile is [Read] on the file at path. Its errors name the file.
func ReadFile[T blas.Float](path string, options ...Option) (*Dataset[T], error) {
	return routinesFor[T]().readFile(path, options)
}

func readFile[T blas.Float](path string, options []Option) (*Dataset[T], error) {
	return textfile.Load(path, func(r *os.File) (*Dataset[T], error) { return read[T](r, options) })
}

func join[T blas.Float](runs []run[T], c config) (_ *Dataset[T], err error) {
	data := &Dataset[T]{
		Labels:   concat(runs, func(r run[T]) []T { return r.labels }),
		QueryIDs: concat(runs, func(r run[T]) []int64 { return r.queryIDs }),
	}
	colIdx := concat(runs, func(r run[T]) []int32 { return r.colIdx })
	values := concat(runs, func(r run[T]) []T { return r.values })
	rowPtr, end, cols := make([]int64, 1, len(data.Labels)+1), int64(0), 0
	for _, r := range runs {
		for _, length := range r.lengths {
			if end += int64(length.kept); length.kept > 0 {
				cols = max(cols, int(colIdx[end-1])+1)
			}
			rowPtr = append(rowPtr, end)
			data.Dropped += int64(length.dropped)
		}
	}
	if c.fixedCols {
		cols = c.cols
	}
	if data.X, err = sparse.NewCSR(len(data.Labels), cols, rowPtr, colIdx, values); err != nil {
		return nil, err
	}
	return data, nil
}

// concat joins one field of every run. It returns nil if they are all empty.
func concat[T blas.Float, E any](runs []run[T], field func(run[T]) []E) []E {
	fields := make([][]E, len(runs))
	for i, r := range runs {
		fields[i] = field(r)
	}
	return slices.Concat(fields...)
}

package dataset

import (
	"errors"
	"fmt"
	"math"

	"github.com/ballast/ballast/blas/npy"
	"github.com/ballast/ballast/blas/sparse/libsvm"
	"github.com/ballast/ballast/blas/sparse/mtx"
)

// readLabels reads a vector from a NumPy or Matrix Market file, or from text with one number on each line. It returns how many
// the file has. If that is not the rows, it may have kept none, so a wrong file takes no more memory than the right one.
func readLabels(name string, rows int) (labels []float64, count int, err error) {
	switch {
	case numPyName.MatchString(name):
		return readNumPyLabels(name, rows)
	case marketName.MatchString(name):
		m, err := mtx.ReadDenseFile[float64](name, mtx.MaxEntries(int64(rows)), mtx.MaxEmptyBytes(16*int64(rows)))
		if errors.Is(err, mtx.ErrTooLarge) || err == nil && m.Rows != 1 && m.Cols != 1 {
			return nil, 0, fmt.Errorf("%s: the labels must be one row or one column, of %d", name, rows)
		}
		return m.Data, len(m.Data), err
	}
	labels = make([]float64, 0, rows)
	for row, err := range libsvm.FileRows[float64](name) {
		if err != nil {
			return nil, 0, fmt.Errorf("the labels must be one number on each line: %w", err)
		}
		if count++; len(row.Features.Indices) > 0 {
			return nil, 0, fmt.Errorf("%s: row %d has more than a label", name, count)
		}
		if count <= rows {
			labels = append(labels, row.Label)
		}
	}
	return labels, count, nil
}

func readNumPyLabels(name string, rows int) (labels []float64, count int, err error) {
	f, err := listNumPy(name)
	if err != nil {
		return nil, 0, err
	}
	info, isDense := f.dense()
	if !isDense {
		return nil, 0, fmt.Errorf("%s: the labels must be a dense array", name)
	}
	if elements := elementsOf(info); elements != float64(rows) {
		return nil, int(min(elements, math.MaxInt32)), nil
	}
	labels, err = npy.ReadVectorFile[float64](f.path, append(named(f.array), npy.MaxExpandedBytes(math.MaxInt64))...)
	return labels, len(labels), err
}

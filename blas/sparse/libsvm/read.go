// Package libsvm reads the text format of LIBSVM, LIBLINEAR and SVMlight. Each line is one row:
//
//	label [qid:id] index:value index:value ... [# comment]
//
// Fields are separated by spaces or tabs. Indices start at 1 unless [ZeroBased] is given, and may come in
// any order but not repeat. Labels and values are finite numbers in the syntax of [strconv.ParseFloat].
// A qid is a 64-bit integer, which is checked and dropped. A line with only a label is an empty row,
// and a line with only space or a comment is no row.
//
// The text is UTF-8, or UTF-16 with a byte-order mark. A line ends in LF, CRLF, CR or the end of the
// input, and is shorter than 256 MiB.
package libsvm

import (
	"fmt"
	"io"
	"os"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
)

// Read returns the matrix in r and one label for each of its rows. The last column is the one with the
// largest index, and zeros that are written out are stored. Input with no rows gives a 0×0 matrix.
// Bad input, or a failure of r, gives a [*ParseError] and no matrix.
func Read[T blas.Float](r io.Reader, options ...Option) (x *sparse.CSR[T], labels []T, err error) {
	var (
		rowPtr = []int64{0}
		colIdx []int32
		values []T
		cols   int
	)
	for row, err := range readRows[T](r, newConfig(options)) {
		if err != nil {
			return nil, nil, err
		}
		for _, f := range row.features {
			colIdx, values = append(colIdx, f.col), append(values, f.value)
			cols = max(cols, int(f.col)+1)
		}
		rowPtr, labels = append(rowPtr, int64(len(values))), append(labels, row.label)
	}
	if x, err = sparse.NewCSR(len(labels), cols, rowPtr, colIdx, values); err != nil {
		return nil, nil, err
	}
	return x, labels, nil
}

// ReadFile is [Read] on the file at path. Its errors name the file.
func ReadFile[T blas.Float](path string, options ...Option) (x *sparse.CSR[T], labels []T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = file.Close() }()
	if x, labels, err = Read[T](file, options...); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return x, labels, nil
}

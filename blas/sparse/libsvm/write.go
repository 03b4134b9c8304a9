package libsvm

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/textfile"
)

// maxFieldBytes bounds a label, a qid or a feature, with the space before it.
const maxFieldBytes = len(" 2147483647:-2.2250738585072014e-308")

// Write writes data so that [Read], with the same options and element type, returns the same bits. Empty columns at the
// end are lost unless [Columns] is among those options. If Read would refuse the text, Write refuses before
// writing anything: labels and values must be finite.
func Write[T blas.Float](w io.Writer, data *Dataset[T], options ...Option) error {
	return routinesFor[T]().write(w, data, options)
}

func write[T blas.Float](w io.Writer, data *Dataset[T], options []Option) error {
	c, err := newConfig(options)
	if err != nil {
		return err
	}
	if err := checkDataset(data, c); err != nil {
		return fmt.Errorf("libsvm: %w", err)
	}
	return textfile.WriteLines(w, func(yield func([]byte) bool) {
		var line []byte
		for i := range data.Labels {
			if line = append(appendRow(line[:0], data, i, c), '\n'); !yield(line) {
				return
			}
		}
	})
}

// WriteFile is [Write] to the file at path, which is compressed if its name ends in .gz. Other compressed names, such
// as .bz2, are refused. The file appears whole or not at all, and a failure leaves an earlier one as it was.
func WriteFile[T blas.Float](path string, data *Dataset[T], options ...Option) error {
	return routinesFor[T]().writeFile(path, data, options)
}

func writeFile[T blas.Float](path string, data *Dataset[T], options []Option) error {
	return textfile.Save(path, func(w io.Writer) error { return write(w, data, options) })
}

// checkDataset reports why Read would refuse the text of d. It and the functions below are not methods, because Go
// compiles every method of Dataset[T] again in each package that uses the type.
func checkDataset[T blas.Float](d *Dataset[T], c config) error {
	if d == nil || d.X == nil {
		return errors.New("the data set has no matrix")
	}
	rows, cols := d.X.Dims()
	switch rowPtr, colIdx, _ := d.X.Raw(); {
	case !rowblock.Intact(rowPtr, colIdx, cols):
		return fmt.Errorf("%w: X changed after NewCSR, and its %w", sparse.ErrMalformed, rowblock.ErrChanged)
	case len(d.Labels) != rows:
		return fmt.Errorf("%d labels for %d rows", len(d.Labels), rows)
	case d.QueryIDs != nil && len(d.QueryIDs) != rows:
		return fmt.Errorf("%d query IDs for %d rows", len(d.QueryIDs), rows)
	}
	for i := range rows {
		if err := checkRow(d, i, c); err != nil {
			return fmt.Errorf("row %d: %w", i, err)
		}
	}
	return nil
}

func checkRow[T blas.Float](d *Dataset[T], i int, c config) error {
	if !isFinite(d.Labels[i]) {
		return fmt.Errorf("label %v: %w", d.Labels[i], errNotFinite)
	}
	cols, values := features(d, i)
	for k, value := range values {
		if !isFinite(value) {
			return fmt.Errorf("value %v in column %d: %w", value, cols[k], errNotFinite)
		}
	}
	if limit := c.text.MaxLineBytes; len(cols)+2 > limit/maxFieldBytes && len(appendRow(nil, d, i, c)) > limit {
		return c.text.LongLine()
	}
	if len(cols) == 0 {
		return nil
	}
	return c.checkLastColumn(cols[len(cols)-1])
}

func features[T blas.Float](d *Dataset[T], i int) (cols []int32, values []T) {
	rowPtr, colIdx, values := d.X.Raw()
	return colIdx[rowPtr[i]:rowPtr[i+1]], values[rowPtr[i]:rowPtr[i+1]]
}

func appendRow[T blas.Float](line []byte, d *Dataset[T], i int, c config) []byte {
	line = textfile.AppendFloat(line, d.Labels[i])
	if d.QueryIDs != nil {
		line = strconv.AppendInt(append(line, " "+queryPrefix...), d.QueryIDs[i], 10)
	}
	cols, values := features(d, i)
	for k, col := range cols {
		line = strconv.AppendInt(append(line, ' '), int64(col)+c.firstIndex, 10)
		line = textfile.AppendFloat(append(line, ':'), values[k])
	}
	return line
}

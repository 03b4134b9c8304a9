package mtx

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/strided"
	"github.com/ballast/ballast/internal/textfile"
)

// Write writes m as a real, general coordinate file. [Read] with the same element type returns the same entries with
// the same bits, except that a NaN loses its sign and payload.
func Write[T blas.Float](w io.Writer, m *sparse.CSR[T]) error {
	return routinesFor[T]().write(w, m)
}

func write[T blas.Float](w io.Writer, m *sparse.CSR[T]) error {
	if m == nil {
		return errors.New("mtx: the matrix is nil")
	}
	rows, cols := m.Dims()
	if err := checkDims(rows, cols); err != nil {
		return err
	}
	rowPtr, colIdx, values := m.Raw()
	if !rowblock.Intact(rowPtr, colIdx, cols) {
		return fmt.Errorf("mtx: %w: it changed after NewCSR, and its %w", sparse.ErrMalformed, rowblock.ErrChanged)
	}
	return textfile.WriteLines(w, func(yield func([]byte) bool) {
		line := fmt.Appendf(nil, "%%%%MatrixMarket matrix coordinate real general\n%d %d %d\n", rows, cols, m.NNZ())
		more := yield(line)
		for i := 0; more && i < rows; i++ {
			for k := rowPtr[i]; more && k < rowPtr[i+1]; k++ {
				line = append(strconv.AppendInt(line[:0], int64(i)+1, 10), ' ')
				line = append(strconv.AppendInt(line, int64(colIdx[k])+1, 10), ' ')
				line = appendValue(line, values[k])
				more = yield(line)
			}
		}
	})
}

// WriteDense writes m as a real, general array file. [ReadDense] returns the same bits, as [Read] does after [Write].
func WriteDense[T blas.Float](w io.Writer, m blas.Matrix[T]) error {
	return routinesFor[T]().writeDense(w, m)
}

func writeDense[T blas.Float](w io.Writer, m blas.Matrix[T]) error {
	if err := checkDims(m.Rows, m.Cols); err != nil {
		return err
	}
	if strided.Check(m.Rows, m.Cols, m.Stride, len(m.Data)) != strided.Sound {
		return fmt.Errorf("mtx: %d elements with stride %d do not hold a %d×%d matrix", len(m.Data), m.Stride, m.Rows, m.Cols)
	}
	return textfile.WriteLines(w, func(yield func([]byte) bool) {
		line := fmt.Appendf(nil, "%%%%MatrixMarket matrix array real general\n%d %d\n", m.Rows, m.Cols)
		more := yield(line) && m.Rows > 0
		for j := 0; more && j < m.Cols; j++ {
			for i := 0; more && i < m.Rows; i++ {
				line = appendValue(line[:0], m.Data[i*m.Stride+j])
				more = yield(line)
			}
		}
	})
}

// WriteFile is [Write] to the file at path, which is compressed if its name ends in .gz. Other compressed names, such
// as .bz2, are refused. The file appears whole or not at all, and a failure leaves an earlier one as it was.
func WriteFile[T blas.Float](path string, m *sparse.CSR[T]) error {
	return routinesFor[T]().writeFile(path, m)
}

func writeFile[T blas.Float](path string, m *sparse.CSR[T]) error {
	return textfile.Save(path, func(w io.Writer) error { return write(w, m) })
}

// WriteDenseFile is [WriteDense] to the file at path, with the promises of [WriteFile].
func WriteDenseFile[T blas.Float](path string, m blas.Matrix[T]) error {
	return routinesFor[T]().writeDenseFile(path, m)
}

func writeDenseFile[T blas.Float](path string, m blas.Matrix[T]) error {
	return textfile.Save(path, func(w io.Writer) error { return writeDense(w, m) })
}

func checkDims(rows, cols int) error {
	if min(rows, cols) < 0 || max(rows, cols) > math.MaxInt32 {
		return fmt.Errorf("mtx: %d×%d, but a dimension is from 0 to %d", rows, cols, math.MaxInt32)
	}
	return nil
}

// appendValue ends a line with v. Infinities are spelled as SciPy spells them.
func appendValue[T blas.Float](line []byte, v T) []byte {
	switch {
	case math.IsInf(float64(v), 1):
		return append(line, "Infinity\n"...)
	case math.IsInf(float64(v), -1):
		return append(line, "-Infinity\n"...)
	}
	return append(textfile.AppendFloat(line, v), '\n')
}

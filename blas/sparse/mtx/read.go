package mtx

import (
	"io"
	"os"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/textfile"
	"github.com/ballast/ballast/internal/triplet"
)

// Read returns the matrix in r. It stores every entry of a coordinate file, zeros too, and the non-zero elements of an
// array file. Bad input, or a failure of r, gives a [*ParseError] and no matrix.
func Read[T blas.Float](r io.Reader, options ...Option) (*sparse.CSR[T], error) {
	return routinesFor[T]().read(r, options)
}

func read[T blas.Float](r io.Reader, options []Option) (*sparse.CSR[T], error) {
	file, err := parse[T](r, options, 0)
	if err != nil {
		return nil, err
	}
	if !file.array {
		rowPtr, colIdx, values := triplet.Compress(file.rows, file.blocks)
		return sparse.NewCSR(file.rows, file.cols, rowPtr, colIdx, values)
	}
	builder := sparse.NewBuilder[T](file.rows, file.cols)
	file.eachElement(func(i, j int, v T) {
		if v != 0 {
			builder.Add(i, j, v)
		}
	})
	return builder.Build()
}

// ReadDense is [Read] into a dense matrix.
func ReadDense[T blas.Float](r io.Reader, options ...Option) (blas.Matrix[T], error) {
	return routinesFor[T]().readDense(r, options)
}

func readDense[T blas.Float](r io.Reader, options []Option) (blas.Matrix[T], error) {
	file, err := parse[T](r, options, scalar.Size[T]())
	if err != nil {
		return blas.Matrix[T]{}, err
	}
	m := blas.NewMatrix[T](file.rows, file.cols)
	if file.array {
		file.eachElement(func(i, j int, v T) { m.Data[i*m.Stride+j] = v })
		return m, nil
	}
	// Sum repeated entries first and then assign. Adding each entry to the zeroed matrix would turn a lone -0 into 0.
	rowPtr, colIdx, values := triplet.Compress(file.rows, file.blocks)
	for i := range m.Rows {
		for k := rowPtr[i]; k < rowPtr[i+1]; k++ {
			m.Data[i*m.Stride+int(colIdx[k])] = values[k]
		}
	}
	return m, nil
}

// ReadFile is [Read] on the file at path. Its errors name the file.
func ReadFile[T blas.Float](path string, options ...Option) (*sparse.CSR[T], error) {
	return routinesFor[T]().readFile(path, options)
}

func readFile[T blas.Float](path string, options []Option) (*sparse.CSR[T], error) {
	return textfile.Load(path, func(r *os.File) (*sparse.CSR[T], error) { return read[T](r, options) })
}

// ReadDenseFile is [ReadDense] on the file at path. Its errors name the file.
func ReadDenseFile[T blas.Float](path string, options ...Option) (blas.Matrix[T], error) {
	return routinesFor[T]().readDenseFile(path, options)
}

func readDenseFile[T blas.Float](path string, options []Option) (blas.Matrix[T], error) {
	return textfile.Load(path, func(r *os.File) (blas.Matrix[T], error) { return readDense[T](r, options) })
}

// eachElement visits the values of an array file, and their mirror images.
func (c *content[T]) eachElement(visit func(i, j int, v T)) {
	i, j := c.firstRow(0), 0
	for _, run := range c.runs {
		for _, v := range run {
			visit(i, j, v)
			if c.symmetry != general && i != j {
				visit(j, i, c.mirror(v))
			}
			if i++; i == c.rows {
				i, j = c.firstRow(j+1), j+1
			}
		}
	}
}

// firstRow returns the row of the first value that an array file lists for a column.
func (h *header) firstRow(col int) int {
	switch h.symmetry {
	case symmetric:
		return col
	case skewSymmetric:
		return col + 1
	}
	return 0
}

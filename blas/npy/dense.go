package npy

import (
	"errors"
	"fmt"
	"io"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
)

// Read returns the array in r, which holds a .npy file or an .npz archive. A vector becomes a matrix of one column.
//
// It reads no further than a .npy's last element, so it can be called again for arrays that were saved one after another.
// An archive must be all the rest of r. If r decompresses, read it to its end afterwards, since its checksum may come only then.
func Read[T blas.Number](r io.Reader, options ...Option) (blas.Matrix[T], error) {
	return denseFor[T]().matrix(fromReader(r, options))
}

// ReadFile is [Read] on the file at path, which may hold nothing more. Its errors name the file.
func ReadFile[T blas.Number](path string, options ...Option) (blas.Matrix[T], error) {
	return denseFor[T]().matrix(fromPath(path, options))
}

// ReadVector is [Read] for a vector, or a matrix of one row or one column.
func ReadVector[T blas.Number](r io.Reader, options ...Option) ([]T, error) {
	return denseFor[T]().vector(fromReader(r, options))
}

// ReadVectorFile is [ReadVector] on the file at path.
func ReadVectorFile[T blas.Number](path string, options ...Option) ([]T, error) {
	return denseFor[T]().vector(fromPath(path, options))
}

// useDense calls use with the dense array of an input, once its type and its size have been checked.
func useDense[T blas.Number](in input, use func(a *array, d *decoder[T], rows, cols int) error) error {
	return in(func(s *source) error {
		return s.withDense(func(a *array) error {
			d, err := numberDecoder[T](a.descr)
			if err != nil {
				return err
			}
			rows, cols, err := a.begin(d.from)
			if err == nil && cols == 0 {
				err = s.checkEmptyRows(rows)
			}
			if err != nil {
				return err
			}
			return use(a, &d, rows, cols)
		})
	})
}

func readVector[T blas.Number](in input) (v []T, err error) {
	err = useDense(in, func(a *array, d *decoder[T], rows, cols int) error {
		if rows != 1 && cols != 1 {
			return fmt.Errorf("%w: the shape %s is not a vector's", errors.ErrUnsupported, tuple(a.shape))
		}
		v, err = d.all(a)
		return err
	})
	if err != nil {
		return nil, err
	}
	return v, nil
}

func readMatrix[T blas.Number](in input) (m blas.Matrix[T], err error) {
	err = useDense(in, func(a *array, d *decoder[T], rows, cols int) error {
		m = blas.Matrix[T]{Rows: rows, Cols: cols, Stride: max(cols, 1)}
		if a.isByColumns() && a.whole != nil {
			if m.Data, err = allocate[T](int64(rows) * int64(cols)); err != nil {
				return err
			}
			memory.Prefault(memory.BytesOf(m.Data))
			columns := columnReader[T]{a: a, d: d}
			return errors.Join(columns.read(m, 0), columns.skip())
		}
		if m.Data, err = d.all(a); err != nil || !a.isByColumns() {
			return err
		}
		transposed := blas.Matrix[T]{Rows: cols, Cols: rows, Stride: rows, Data: m.Data}
		if m.Data, err = allocate[T](int64(len(m.Data))); err == nil {
			memory.Prefault(memory.BytesOf(m.Data))
			blas.CopyMatrix(blas.Trans, transposed, m)
		}
		return err
	})
	if err != nil {
		return blas.Matrix[T]{}, err
	}
	return m, nil
}

// columnReader reads rows from an array that is stored by columns, and can be read in any order.
type columnReader[T blas.Number] struct {
	a    *array
	d    *decoder[T]
	tile []T
}

// read sets dst to the rows from first on, a tile at a time. A tile is tall enough for few reads, and small enough for the cache.
func (c *columnReader[T]) read(dst blas.Matrix[T], first int) error {
	const tallest, tileElements = 1 << 13, 1 << 17
	allRows, size := int64(c.a.shape[0]), int64(c.d.from.size)
	height := min(dst.Rows, tallest)
	width := min(dst.Cols, tileElements/height)
	if len(c.tile) < height*width {
		c.tile = make([]T, height*width)
	}
	for i := 0; i < dst.Rows; i += height {
		for j := 0; j < dst.Cols; j += width {
			part := dst.Slice(i, min(i+height, dst.Rows), j, min(j+width, dst.Cols))
			columns, runs, run := blas.Matrix[T]{Rows: part.Cols, Cols: part.Rows, Stride: part.Rows, Data: c.tile}, part.Cols, part.Rows
			if int64(run) == allRows { // whole columns follow each other
				runs, run = 1, runs*run
			}
			for k := range runs {
				start := c.a.whole.Size() - c.a.held + (int64(j+k)*allRows+int64(first+i))*size
				if err := c.d.fill(c.a, io.NewSectionReader(c.a.whole, start, int64(run)*size), c.tile[k*run:][:run]); err != nil {
					return err
				}
			}
			blas.CopyMatrix(blas.Trans, columns, part)
		}
	}
	return nil
}

// skip moves the array's own reader past its elements.
func (c *columnReader[T]) skip() error {
	_, err := c.a.whole.Seek(int64(c.a.shape[0])*int64(c.a.shape[1])*int64(c.d.from.size), io.SeekCurrent)
	return err
}

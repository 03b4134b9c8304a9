package npy

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
)

// Rows yields the rows of the dense array in r, in the form that mmchain.FromRows takes. Each has all its elements, zeros too, and
// is valid until the next. However many there are, its memory is a few megabytes, or one row, or in Fortran order 32.
//
// An error is the last thing that it yields. An archive's checksum comes after its data, so trust the rows only if the loop
// ends without one. An array in Fortran order must be a .npy in a reader that can seek, such as a file.
func Rows[T blas.Float](r io.Reader, options ...Option) iter.Seq2[sparse.Vector[T], error] {
	return realFor[T]().rows(fromReader(r, options))
}

// FileRows is [Rows] on the file at path, which each loop opens anew and closes. Its errors name the file.
func FileRows[T blas.Float](path string, options ...Option) iter.Seq2[sparse.Vector[T], error] {
	return realFor[T]().rows(fromPath(path, options))
}

func readRows[T blas.Float](in input) iter.Seq2[sparse.Vector[T], error] {
	return func(yield func(sparse.Vector[T], error) bool) {
		isStopped := false
		err := useDense(in, func(a *array, d *decoder[T], rows, cols int) error {
			if cols > math.MaxInt32 {
				return fmt.Errorf("%w: a row may have %d columns, and not %d", ErrTooLarge, math.MaxInt32, cols)
			}
			var indices []int32
			return eachBand(a, d, rows, cols, func(band blas.Matrix[T]) bool {
				for j := len(indices); j < cols; j++ { // only now has a row shown that the columns are real
					indices = append(indices, int32(j))
				}
				for i := 0; i < band.Rows && !isStopped; i++ {
					isStopped = !yield(sparse.Vector[T]{Indices: indices[:cols:cols], Values: band.Data[i*cols:][:cols:cols]}, nil)
				}
				return !isStopped
			})
		})
		if err != nil && !isStopped {
			yield(sparse.Vector[T]{}, err)
		}
	}
}

// eachBand calls use with one compact run of rows after another, until it returns false.
func eachBand[T blas.Float](a *array, d *decoder[T], rows, cols int, use func(blas.Matrix[T]) bool) (err error) {
	bandElements, columns := chunkBytes/8, columnReader[T]{a: a, d: d}
	if a.isByColumns() {
		if a.whole == nil {
			return fmt.Errorf("%w: the rows of an array in Fortran order cannot be read in turn from an archive or a stream; "+
				"save it as a .npy file, or after np.ascontiguousarray", errors.ErrUnsupported)
		}
		const leastRows = 32 // each column takes a read of its own for each band
		bandElements = max(1<<19, min(cols, math.MaxInt/leastRows)*leastRows)
	}
	height, band := max(bandElements/max(cols, 1), 1), blas.Matrix[T]{Cols: cols, Stride: cols}
	for first := 0; first < rows; first += band.Rows {
		switch band.Rows = min(height, rows-first); {
		case a.isByColumns():
			if first == 0 {
				band.Data = make([]T, band.Rows*cols)
			}
			err = columns.read(band, first)
		case first == 0:
			band.Data, err = d.next(a, band.Rows, cols)
		default:
			err = d.fill(a, a.r, band.Data[:band.Rows*cols])
		}
		if err != nil || !use(band) {
			return err
		}
	}
	if a.isByColumns() {
		return columns.skip()
	}
	return a.end()
}

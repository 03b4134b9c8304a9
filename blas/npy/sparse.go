package npy

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
)

// ReadSparse returns the matrix that SciPy's save_npz wrote to r, in CSR, CSC or COO form. Its entries may be in any order.
// Repeated ones are summed, or for booleans joined by "or", and stored zeros are kept. A vector becomes a matrix of one column.
func ReadSparse[T blas.Float](r io.Reader, options ...Option) (*sparse.CSR[T], error) {
	return realFor[T]().sparse(fromReader(r, options))
}

// ReadSparseFile is [ReadSparse] on the file at path. Its errors name the file.
func ReadSparseFile[T blas.Float](path string, options ...Option) (*sparse.CSR[T], error) {
	return realFor[T]().sparse(fromPath(path, options))
}

func readSparse[T blas.Float](in input) (m *sparse.CSR[T], err error) {
	err = in(func(s *source) error {
		switch _, z, err := s.open(); {
		case err != nil:
			return err
		case z == nil || !z.isSparse():
			return fmt.Errorf("%w: it holds no sparse matrix of save_npz's; dense arrays are for Read", errors.ErrUnsupported)
		case s.hasName:
			return fmt.Errorf("%w: the Name option is for dense arrays", errors.ErrUnsupported)
		default:
			m, err = sparseOf[T](z)
			return err
		}
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// structure is where a sparse matrix's entries are.
type structure struct {
	format     string
	rows, cols int
	// In CSR, pointers has each row's first entry, and minor each entry's column. CSC is the CSR of the transpose.
	// In COO, major and minor have each entry's row and column.
	pointers     []int64
	major, minor []int32
}

func sparseOf[T blas.Float](z *archive) (*sparse.CSR[T], error) {
	s, err := z.readStructure()
	if err != nil {
		return nil, err
	}
	values, from, err := readList(z, "data", numberDecoder[T])
	if err != nil {
		return nil, err
	}
	if s.format != "csr" {
		if err := z.checkEmptyRows(s.rows - len(values)); err != nil {
			return nil, err
		}
	}
	m, err := assemble(s, values)
	if err != nil || m.NNZ() == len(values) {
		return m, err
	}
	if _, _, sums := m.Raw(); from.kind == 'b' {
		for i := range sums {
			sums[i] = min(sums[i], 1)
		}
	} else if from.isInteger() {
		err = checkSums(s, values, len(values)-len(sums))
	} else if slices.ContainsFunc(sums, isInf) && !slices.ContainsFunc(values, isInf) {
		err = fmt.Errorf("%w: a sum of repeated entries is too large for %T", ErrInexact, T(0))
	}
	return m, err
}

func isInf[T blas.Float](x T) bool { return math.IsInf(float64(x), 0) }

// readList returns a member that has one dimension.
func readList[E any](z *archive, name string, newDecoder func(descr string) (decoder[E], error)) (list []E, from element, err error) {
	err = z.withArray(name, func(a *array) error {
		d, err := newDecoder(a.descr)
		if from = d.from; err != nil {
			return err
		}
		if len(a.shape) != 1 {
			return fmt.Errorf("%w: the shape %s is not a vector's", ErrFormat, tuple(a.shape))
		}
		list, err = d.all(a)
		return err
	})
	return list, from, err
}

func (z *archive) readStructure() (*structure, error) {
	format, err := z.readFormat()
	if err != nil {
		return nil, err
	}
	if format != "csr" && format != "csc" && format != "coo" {
		return nil, fmt.Errorf("%w: the matrix is in %q form; save its tocsr()", errors.ErrUnsupported, format)
	}
	shape, _, err := readList(z, "shape", indexDecoder[int64])
	if err != nil {
		return nil, err
	}
	var h header
	for _, length := range shape {
		if length < 0 || length > math.MaxInt32 {
			return nil, fmt.Errorf("%w: a dimension is %d, but must be from 0 to %d", ErrTooLarge, length, math.MaxInt32)
		}
		h.shape = append(h.shape, int(length))
	}
	s := &structure{format: format}
	if s.rows, s.cols, err = h.dims(); err != nil {
		return nil, err
	}
	if format == "coo" {
		return s, z.readCoordinates(s, len(shape))
	}
	if len(shape) == 1 { // SciPy stores a vector as one row, which is the CSC form of a column
		s.format = "csc"
	}
	if s.pointers, _, err = readList(z, "indptr", indexDecoder[int64]); err == nil {
		s.minor, _, err = readList(z, "indices", indexDecoder[int32])
	}
	return s, err
}

// readFormat returns a string of bytes, or in old files of UTF-32.
func (z *archive) readFormat() (format string, err error) {
	err = z.withArray("format", func(a *array) error {
		const mostBytes = 64
		if !strings.ContainsAny(a.descr, "SU") || len(a.shape) > 0 || a.held > mostBytes {
			return fmt.Errorf("%w: it is not the name of a format", ErrFormat)
		}
		text, err := io.ReadAll(a.r)
		format = strings.ReplaceAll(string(text), "\x00", "")
		return err
	})
	return format, err
}

// readCoordinates takes them from "row" and "col", or from "coords", which has a row for each dimension.
func (z *archive) readCoordinates(s *structure, dimensions int) (err error) {
	if !z.has("coords") {
		if s.major, _, err = readList(z, "row", indexDecoder[int32]); err == nil {
			s.minor, _, err = readList(z, "col", indexDecoder[int32])
		}
		return err
	}
	return z.withArray("coords", func(a *array) error {
		d, err := indexDecoder[int32](a.descr)
		if err != nil {
			return err
		}
		if len(a.shape) != 2 || a.shape[0] != dimensions || dimensions == 0 || a.isByColumns() {
			return fmt.Errorf("%w: it must have a row for each of %d dimensions, in C order", ErrFormat, dimensions)
		}
		both, err := d.all(a)
		if err != nil {
			return err
		}
		if s.major, s.minor = both[:a.shape[1]], both[a.shape[1]:]; dimensions == 1 {
			s.minor = make([]int32, len(both))
		}
		return nil
	})
}

// assemble may borrow values, and never writes to them.
func assemble[T blas.Float](s *structure, values []T) (*sparse.CSR[T], error) {
	if len(s.minor) != len(values) || s.format == "coo" && len(s.major) != len(values) {
		return nil, fmt.Errorf("%w: the lists of indices and of values differ in length", sparse.ErrMalformed)
	}
	if s.format == "coo" {
		builder := sparse.NewBuilder[T](s.rows, s.cols)
		for k, value := range values {
			builder.Add(int(s.major[k]), int(s.minor[k]), value)
		}
		return builder.Build()
	}
	used := len(values) // SciPy allows spare room after the last row
	if last := len(s.pointers) - 1; last >= 0 && s.pointers[last] >= 0 {
		used = int(min(int64(used), s.pointers[last]))
	}
	if s.format == "csr" {
		return sparse.NewCSR(s.rows, s.cols, s.pointers, s.minor[:used], values[:used])
	}
	transposed, err := sparse.NewCSR(s.cols, s.rows, s.pointers, s.minor[:used], values[:used])
	if err != nil {
		return nil, fmt.Errorf("in its transpose: %w", err)
	}
	// A Builder sorts in two steps that stay in cache, which on many rows is much faster than ToCSR's one.
	builder := sparse.NewBuilder[T](s.rows, s.cols)
	for j := range s.cols {
		column := transposed.Row(j)
		for e, i := range column.Indices {
			builder.Add(int(i), j, column.Values[e])
		}
	}
	return builder.Build()
}

// checkSums refuses integers of which T may have rounded a sum, when so many were repeats. No partial sum exceeds the sum of
// the magnitudes.
func checkSums[T blas.Float](s *structure, values []T, repeats int) error {
	digits, _ := precision[T]()
	exact, largest := math.Ldexp(1, digits), 0.0
	for _, value := range values {
		largest = max(largest, math.Abs(float64(value)))
	}
	if float64(repeats+1)*largest < exact {
		return nil
	}
	magnitudes := make([]T, len(values))
	for i, value := range values {
		magnitudes[i] = max(value, -value)
	}
	m, err := assemble(s, magnitudes)
	if err != nil {
		return err
	}
	_, _, sums := m.Raw()
	for _, sum := range sums {
		if float64(sum) >= exact {
			return fmt.Errorf("%w: it has repeated integers, and magnitudes that add up to %.0f, which %T may round", ErrInexact, float64(sum), sum)
		}
	}
	return nil
}

// Package npy reads and writes NumPy's .npy and .npz files, and the sparse matrices of SciPy's save_npz.
//
//	x, err := npy.ReadFile[float64]("x.npy")                       // np.save
//	y, err := npy.ReadVectorFile[float64]("d.npz", npy.Name("y")) // np.savez
//	a, err := npy.ReadSparseFile[float32]("a.npz")                 // scipy.sparse.save_npz
//
// It reads format versions 1 to 3, in C or Fortran order and either byte order. Booleans, integers, and real or complex numbers of
// up to double precision are converted to T. A real number may be rounded, but an integer may not, and nothing may overflow.
// A file is known by its content, and not by its name. Nothing is ever unpickled.
//
// A failed read returns no data. Memory is taken only for bytes that a file is known to hold, or as they arrive.
package npy

import "errors"

// The causes of errors, beside those of the reader or the writer. A file that ends too soon matches io.ErrUnexpectedEOF, and
// one with no bytes at all matches io.EOF too. An array of the wrong kind or shape matches errors.ErrUnsupported, an absent
// name fs.ErrNotExist, and a sparse matrix with bad indices sparse.ErrMalformed.
var (
	// ErrFormat means that the bytes are damaged, or are not NumPy's.
	ErrFormat = errors.New("bad format")
	// ErrAmbiguous means that an archive has several arrays, and no [Name] was given.
	ErrAmbiguous = errors.New("no array was named")
	// ErrInexact means that T would round an integer, or cannot hold a finite number.
	ErrInexact = errors.New("a value does not fit")
	// ErrTooLarge refuses sizes beyond [MaxExpandedBytes], [MaxEmptyBytes] or what a matrix can hold.
	ErrTooLarge = errors.New("too large")
)

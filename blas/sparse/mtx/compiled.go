package mtx

import (
	"io"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/compiled"
)

// routines is how the exported generic functions reach the readers and writers that this package has compiled, so that
// a user's package does not compile them again. Package compiled explains the mechanism.
type routines[T blas.Float] struct {
	read          func(r io.Reader, options []Option) (*sparse.CSR[T], error)
	readDense     func(r io.Reader, options []Option) (blas.Matrix[T], error)
	readFile      func(path string, options []Option) (*sparse.CSR[T], error)
	readDenseFile func(path string, options []Option) (blas.Matrix[T], error)

	write          func(w io.Writer, m *sparse.CSR[T]) error
	writeDense     func(w io.Writer, m blas.Matrix[T]) error
	writeFile      func(path string, m *sparse.CSR[T]) error
	writeDenseFile func(path string, m blas.Matrix[T]) error
}

var tables = compiled.Tables{newRoutines[float32](), newRoutines[float64]()}

func newRoutines[T blas.Float]() *routines[T] {
	return &routines[T]{
		read: read[T], readDense: readDense[T], readFile: readFile[T], readDenseFile: readDenseFile[T],
		write: write[T], writeDense: writeDense[T], writeFile: writeFile[T], writeDenseFile: writeDenseFile[T],
	}
}

func routinesFor[T blas.Float]() *routines[T] { return compiled.For[T, routines[T]](&tables) }

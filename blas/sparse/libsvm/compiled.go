package libsvm

import (
	"io"
	"iter"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/compiled"
)

// routines is how the exported generic functions reach the readers and writers that this package has compiled, so that
// a user's package does not compile them again. Package compiled explains the mechanism.
type routines[T blas.Float] struct {
	read     func(r io.Reader, options []Option) (*Dataset[T], error)
	readFile func(path string, options []Option) (*Dataset[T], error)

	rows     func(r io.Reader, options []Option) iter.Seq2[Row[T], error]
	fileRows func(path string, options []Option) iter.Seq2[Row[T], error]
	partRows func(path string, part, parts int, options []Option) iter.Seq2[Row[T], error]

	write     func(w io.Writer, data *Dataset[T], options []Option) error
	writeFile func(path string, data *Dataset[T], options []Option) error
}

var tables = compiled.Tables{newRoutines[float32](), newRoutines[float64]()}

func newRoutines[T blas.Float]() *routines[T] {
	return &routines[T]{
		read: read[T], readFile: readFile[T],
		rows: rows[T], fileRows: fileRows[T], partRows: partRows[T],
		write: write[T], writeFile: writeFile[T],
	}
}

func routinesFor[T blas.Float]() *routines[T] { return compiled.For[T, routines[T]](&tables) }

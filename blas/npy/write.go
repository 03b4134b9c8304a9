package npy

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/diskfile"
	"github.com/ballast/ballast/internal/textfile"
)

// Write writes m as a .npy file, with every bit of its elements.
func Write[T blas.Number](w io.Writer, m blas.Matrix[T]) error {
	return toWriter(w, Matrix("", m).output())
}

// WriteFile is [Write] to the file at path. Like every file that this package writes, it appears whole or not at all, and a failure
// leaves an earlier one as it was.
func WriteFile[T blas.Number](path string, m blas.Matrix[T]) error {
	return toPath(path, Matrix("", m).output())
}

// WriteVector is [Write] for an array of one dimension.
func WriteVector[T blas.Number](w io.Writer, v []T) error { return toWriter(w, Vector("", v).output()) }

// WriteVectorFile is [WriteVector] to the file at path.
func WriteVectorFile[T blas.Number](path string, v []T) error {
	return toPath(path, Vector("", v).output())
}

// WriteArchive writes an .npz archive, as np.savez does. The arrays need different names.
func WriteArchive(w io.Writer, arrays []Array, options ...Option) error {
	return toWriter(w, archiveOutput(arrays, options))
}

// WriteArchiveFile is [WriteArchive] to the file at path.
func WriteArchiveFile(path string, arrays []Array, options ...Option) error {
	return toPath(path, archiveOutput(arrays, options))
}

// WriteSparse writes an .npz archive that SciPy's load_npz opens as a csr_array.
func WriteSparse[T blas.Float](w io.Writer, m *sparse.CSR[T], options ...Option) error {
	return toWriter(w, realFor[T]().sparseOutput(m, options))
}

// WriteSparseFile is [WriteSparse] to the file at path.
func WriteSparseFile[T blas.Float](path string, m *sparse.CSR[T], options ...Option) error {
	return toPath(path, realFor[T]().sparseOutput(m, options))
}

// output is what to write, or the mistake that was found before anything was written.
type output struct {
	write     func(io.Writer) error
	isArchive bool
	mistake   error
}

func (a Array) output() output { return output{write: a.writeTo, mistake: a.mistake} }

func toWriter(w io.Writer, o output) error {
	switch {
	case o.mistake != nil:
		return named("", o.mistake)
	case w == nil:
		return named("", errors.New("the writer is nil"))
	}
	return named("", o.write(w))
}

func toPath(path string, o output) error {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case o.mistake != nil:
		return named(path+": ", o.mistake)
	case textfile.Compression(path) != "" && (extension != ".zip" || !o.isArchive):
		return named(path+": ", fmt.Errorf("%w: cannot write %s; for compression, write an archive with Compressed", errors.ErrUnsupported, extension))
	case extension == ".npz" && !o.isArchive:
		return named(path+": ", fmt.Errorf("%w: one array makes a .npy file; WriteArchiveFile writes .npz", errors.ErrUnsupported))
	case extension == ".npy" && o.isArchive:
		return named(path+": ", fmt.Errorf("%w: an archive or a sparse matrix makes an .npz file", errors.ErrUnsupported))
	}
	return named(path+": ", diskfile.Replace(path, o.write))
}

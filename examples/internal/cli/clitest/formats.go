package clitest

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/npy"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/blas/sparse/libsvm"
	"github.com/ballast/ballast/blas/sparse/mtx"
	"github.com/ballast/ballast/internal/tests/filetest"
	"github.com/ballast/ballast/internal/tests/optest"
)

// Formats writes one problem, of 41 rows and 5 columns, in every format. It returns its LIBSVM file, and the name of each
// other matrix with that of its labels.
func Formats(t *testing.T) (reference string, labelsOf map[string]string) {
	x, y, text := optest.Normal(1, 41, 5, 0.7), make([]float64, 41), ""
	for i := range y {
		y[i] = float64(i % 3)
		text += fmt.Sprintf("%e\r\n", y[i])
	}
	folder, csr := t.TempDir(), sparse.FromDense(x)
	in := func(name string) string { return filepath.Join(folder, name) }
	filetest.Check(t, errors.Join(
		libsvm.WriteFile(in("x.svm"), &libsvm.Dataset[float64]{X: csr, Labels: y}),
		npy.WriteFile(in("x.npy"), x), npy.WriteVectorFile(in("y.NPY"), y), npy.WriteSparseFile(in("sparse.npz"), csr, npy.Compressed()),
		npy.WriteArchiveFile(in("both.npz"), []npy.Array{npy.Matrix("X", x), npy.Vector("y", y)}), writeByColumns(in("columns.npz"), x),
		mtx.WriteFile(in("x.mtx.gz"), csr), mtx.WriteDenseFile(in("y.mtx"), blas.Matrix[float64]{Rows: 1, Cols: len(y), Stride: len(y), Data: y}),
		os.WriteFile(in("y.txt"), []byte(text), 0o600),
	))
	return in("x.svm"), map[string]string{
		in("x.npy"): in("y.NPY"), in("sparse.npz"): in("y.txt"), in("both.npz:X"): in("both.npz:y"), in("columns.npz"): in("y.txt"), in("x.mtx.gz"): in("y.mtx"),
	}
}

// writeByColumns writes an archive of x in Fortran order, as NumPy saves a data frame's values.
func writeByColumns(path string, x blas.Matrix[float64]) error {
	var array, archive bytes.Buffer
	transposed := blas.NewMatrix[float64](x.Cols, x.Rows)
	blas.CopyMatrix(blas.Trans, x, transposed)
	err, w := npy.Write(&array, transposed), zip.NewWriter(&archive)
	relabel := strings.NewReplacer("False", "True ", fmt.Sprintf("(%d, %d)", x.Cols, x.Rows), fmt.Sprintf("(%d, %d)", x.Rows, x.Cols))
	optest.Must(relabel.WriteString(optest.Must(w.Create("arr_0.npy")), array.String()))
	return errors.Join(err, w.Close(), os.WriteFile(path, archive.Bytes(), 0o600))
}

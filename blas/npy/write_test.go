package npy_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/npy"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/tests/filetest"
)

func TestTheHeaderIsNumPys(t *testing.T) {
	var got bytes.Buffer
	filetest.Check(t, npy.WriteVector(&got, []float32{1}))
	if want := withHeader("{'descr': '<f4', 'fortran_order': False, 'shape': (1,), }"+strings.Repeat(" ", 60)+"\n", float32(1)); !bytes.Equal(got.Bytes(), want) {
		t.Errorf("got %q, want %q", &got, want)
	}
}

func TestAMistakeLeavesTheEarlierFile(t *testing.T) {
	folder := t.TempDir()
	path, v := filepath.Join(folder, "data"), []float64{1, 2}
	filetest.Check(t, npy.WriteVectorFile(path, v))
	short, columns := blas.Matrix[float64]{Rows: 2, Cols: 2, Stride: 2, Data: v}, []int32{0, 1}
	changed := must(sparse.NewCSR(1, 2, []int64{0, 2}, columns, v))
	columns[1] = 7
	for text, err := range map[string]error{
		"do not hold a 2×2": npy.WriteFile(path, short),
		`array "m"`:         npy.WriteArchiveFile(path, []npy.Array{npy.Matrix("m", short)}),
		"has no name":       npy.WriteArchiveFile(path, []npy.Array{{}}),
		"two arrays":        npy.WriteArchiveFile(path, []npy.Array{npy.Vector("v", v), npy.Vector("v", v)}),
		"backslash":         npy.WriteArchiveFile(path, []npy.Array{npy.Vector(`a\b`, v)}),
		"option 1":          npy.WriteArchiveFile(path, nil, nil),
		"matrix is nil":     npy.WriteSparseFile[float64](path, nil),
		"after NewCSR":      npy.WriteSparseFile(path, changed),
		"WriteArchiveFile":  npy.WriteVectorFile(path+".npz", v),
		"cannot write .gz":  npy.WriteVectorFile(path+".npy.gz", v),
		"makes an .npz":     npy.WriteArchiveFile(path+".npy", nil),
		"writer is nil":     npy.WriteVector(nil, v),
	} {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
	if got := must(npy.ReadVectorFile[float64](path)); len(got) != 2 || len(must(os.ReadDir(folder))) != 1 {
		t.Errorf("got %v, and the files %v", got, must(os.ReadDir(folder)))
	}
}

func TestAFullDiskIsReported(t *testing.T) {
	for _, m := range []blas.Matrix[float64]{anyBits[float64](1, 1), anyBits[float64](300, 300)} {
		for _, err := range []error{npy.Write(filetest.FullDisk{}, m), npy.WriteSparse(filetest.FullDisk{}, sparse.FromDense(m), npy.Compressed())} {
			if !errors.Is(err, filetest.ErrFull) {
				t.Errorf("got %v", err)
			}
		}
	}
}

package npy_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/npy"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/tests/filetest"
)

// askPython runs testdata/peer.py, and decodes what it prints.
func askPython[Answer any](t *testing.T, arguments ...string) (answer Answer) {
	python := os.Getenv("BALLAST_PYTHON")
	if python == "" {
		t.Skip("BALLAST_PYTHON names no interpreter with SciPy")
	}
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), python, append([]string{"testdata/peer.py"}, arguments...)...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	filetest.Check(t, json.Unmarshal(output, &answer))
	return answer
}

// saved is an array that Python has written. Bytes are those of its elements as complex128, by rows.
type saved struct {
	File, Name, Bytes, Refusal string
	Rows, Cols                 int
	Sparse, Complex, ByColumns bool
}

func TestWhatPythonWrites(t *testing.T) {
	files := askPython[[]saved](t, "write", t.TempDir())
	if len(files) < 300 {
		t.Errorf("there are only %d files", len(files))
	}
	for _, s := range files {
		switch {
		case s.Refusal != "":
			_, err := npy.ReadFile[float64](s.File)
			if s.Sparse {
				_, err = npy.ReadSparseFile[float64](s.File)
			}
			if err == nil || !strings.Contains(err.Error(), s.Refusal) || !strings.Contains(err.Error(), s.File) {
				t.Errorf("got %v, want %q and the path", err, s.Refusal)
			}
		case s.Sparse:
			expectSparse[float32](t, s)
			expectSparse[float64](t, s)
		case !s.Complex:
			expectDense[float32](t, s)
			expectDense[float64](t, s)
			expectRows(t, s)
			fallthrough
		default:
			expectDense[complex64](t, s)
			expectDense[complex128](t, s)
		}
	}
}

func (s saved) options() []npy.Option {
	if s.Name == "" {
		return nil
	}
	return []npy.Option{npy.Name(s.Name)}
}

// expect compares as text, which tells −0 from 0 and lets NaN equal NaN.
func expect[T blas.Number](t *testing.T, s saved, got blas.Matrix[T], err error) {
	t.Helper()
	want := blas.NewMatrix[T](s.Rows, s.Cols)
	raw := must(hex.DecodeString(s.Bytes))
	for i := range want.Data {
		part := func(k int) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(raw[16*i+8*k:])) }
		want.Data[i] = scalar.Make[T](part(0), part(1))
	}
	if err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s %q as %T: got %v, %v; want %v", s.File, s.Name, *new(T), got, err, want)
	}
}

func expectDense[T blas.Number](t *testing.T, s saved) {
	m, err := npy.ReadFile[T](s.File, s.options()...)
	expect(t, s, m, err)
	m, err = npy.Read[T](bytes.NewBuffer(must(os.ReadFile(s.File))), s.options()...)
	expect(t, s, m, err)
}

func expectRows(t *testing.T, s saved) {
	if !s.ByColumns || filepath.Ext(s.File) == ".npy" {
		m, err := collect(npy.FileRows[float64](s.File, s.options()...), s.Cols)
		expect(t, s, m, err)
	}
}

func expectSparse[T blas.Float](t *testing.T, s saved) {
	m, err := npy.ReadSparseFile[T](s.File)
	filetest.Check(t, err)
	expect(t, s, m.ToDense(), nil)
	m, err = npy.ReadSparse[T](bytes.NewBuffer(must(os.ReadFile(s.File))))
	filetest.Check(t, err)
	expect(t, s, m.ToDense(), nil)
}

// found is what peer.py prints for an array.
func found[E any](elements []E, shape ...int) string {
	return fmt.Sprintf("%T %s %x", *new(E), strings.ReplaceAll(fmt.Sprint(shape), " ", ", "), memory.BytesOf(elements))
}

func TestWhatPythonReads(t *testing.T) {
	folder, want := t.TempDir(), map[string]map[string]string{}
	name := func(extension string, content map[string]string) string {
		path := filepath.Join(folder, fmt.Sprint(len(want), extension))
		want[path] = content
		return path
	}
	writeDense[float32](t, name)
	writeDense[float64](t, name)
	writeDense[complex64](t, name)
	writeDense[complex128](t, name)
	writeSparse[float32](t, name)
	writeSparse[float64](t, name)
	for path, got := range askPython[map[string]map[string]string](t, append([]string{"read"}, slices.Collect(maps.Keys(want))...)...) {
		if !reflect.DeepEqual(got, want[path]) {
			t.Errorf("got %q, want %q", got, want[path])
		}
		delete(want, path)
	}
	if len(want) > 0 {
		t.Errorf("%d files were not read", len(want))
	}
}

func writeDense[T blas.Number](t *testing.T, name func(string, map[string]string) string) {
	m := anyBits[T](3, 4)
	filetest.Check(t, npy.WriteFile(name(".npy", map[string]string{"": found(m.Data, 3, 4)}), m))
	filetest.Check(t, npy.WriteFile(name(".npy", map[string]string{"": found([]T{m.Data[5], m.Data[9]}, 2, 1)}), m.Slice(1, 3, 1, 2)))
	filetest.Check(t, npy.WriteFile(name(".npy", map[string]string{"": found([]T{}, 0, 2)}), blas.NewMatrix[T](0, 2)))
	filetest.Check(t, npy.WriteVectorFile(name(".npy", map[string]string{"": found(m.Data, 12)}), m.Data))
	for _, options := range [][]npy.Option{nil, {npy.Compressed()}} {
		path := name(".npz", map[string]string{"X": found(m.Data, 3, 4), "größe": found(m.Data[:1], 1)})
		filetest.Check(t, npy.WriteArchiveFile(path, []npy.Array{npy.Matrix("X", m), npy.Vector("größe", m.Data[:1])}, options...))
	}
}

func writeSparse[T blas.Float](t *testing.T, name func(string, map[string]string) string) {
	columns, values := []int32{0, 4, 2}, anyBits[T](1, 3).Data
	for _, options := range [][]npy.Option{nil, {npy.Compressed()}} {
		path := name(".npz", map[string]string{"csr_array": "[3, 6]", "indptr": found([]int32{0, 2, 2, 3}, 4), "indices": found(columns, 3), "data": found(values, 3)})
		filetest.Check(t, npy.WriteSparseFile(path, must(sparse.NewCSR(3, 6, []int64{0, 2, 2, 3}, columns, values)), options...))
	}
}

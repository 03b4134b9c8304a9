package npy_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/npy"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/tests/filetest"
)

// readers returns one that can seek, and one that cannot.
func readers(content []byte) []io.Reader {
	return []io.Reader{bytes.NewReader(content), iotest.HalfReader(bytes.NewBuffer(content))}
}

func TestEveryBitReadsBack(t *testing.T) {
	roundTrip[float32](t)
	roundTrip[float64](t)
	roundTrip[complex64](t)
	roundTrip[complex128](t)
}

func roundTrip[T blas.Number](t *testing.T) {
	for _, m := range []blas.Matrix[T]{anyBits[T](0, 0), anyBits[T](3, 0), anyBits[T](301, 250), anyBits[T](9, 9).Slice(2, 7, 1, 4)} {
		want := blas.NewMatrix[T](m.Rows, m.Cols)
		blas.CopyMatrix(blas.NoTrans, m, want)
		var plain, stored, compressed bytes.Buffer
		arrays := []npy.Array{npy.Matrix("m", m)}
		filetest.Check(t, errors.Join(npy.Write(&plain, m), npy.WriteArchive(&stored, arrays), npy.WriteArchive(&compressed, arrays, npy.Compressed())))
		for _, r := range slices.Concat(readers(plain.Bytes()), readers(stored.Bytes()), readers(compressed.Bytes())) {
			got, err := npy.Read[T](r)
			if err != nil || got.Rows != m.Rows || got.Cols != m.Cols || got.Stride != want.Stride || !bytes.Equal(memory.BytesOf(got.Data), memory.BytesOf(want.Data)) {
				t.Errorf("%d×%d of %T: got %d×%d, %v", m.Rows, m.Cols, *new(T), got.Rows, got.Cols, err)
			}
		}
	}
}

func TestConversions(t *testing.T) {
	for _, c := range []struct {
		file []byte
		want []float32
	}{
		{list[uint8]("|b1", 0, 1, 255), []float32{0, 1, 1}},
		{list[int8]("|i1", -128, 127), []float32{-128, 127}},
		{list[uint16](">u2", 0x0100), []float32{1}},
		{list[int32](">i4", -0x01000001), []float32{-2}},
		{list[int64]("<i8", math.MinInt64, 1<<24, 3<<40), []float32{-1 << 63, 1 << 24, 3 << 40}},
		{list[uint64]("<u8", 0xffffff<<40), []float32{0xffffff << 40}},
		{list[uint16]("<f2", 0x3c00, 0x0001, 0xfbff, 0x7c00), []float32{1, 0x1p-24, -65504, float32(math.Inf(1))}},
		{list[uint64](">f8", 0xf83f), []float32{1.5}},
		{list("<f8", 0.1, 1e-300, math.Inf(-1)), []float32{0.1, 0, float32(math.Inf(-1))}},
		{file("<f8", "()", 2.0), []float32{2}},
		{file("<f8", "(1, 2)", 2.0, 3), []float32{2, 3}},
		// These are as other writers spell a header.
		{withHeader(`{"shape":(2L,1L),"fortran_order":True,"descr":"<f8"}`, 2.0, 3), []float32{2, 3}},
		{withHeader("{'descr': '<f8', 'fortran_order': False, 'shape': (1, 100)}   \n", make([]float64, 100)...), make([]float32, 100)},
	} {
		got, err := npy.ReadVector[float32](bytes.NewReader(c.file))
		wide, wideErr := npy.ReadVector[complex64](bytes.NewReader(c.file))
		if err != nil || wideErr != nil || !slices.Equal(got, c.want) || !slices.EqualFunc(wide, c.want, func(z complex64, x float32) bool { return z == complex(x, 0) }) {
			t.Errorf("%q: got %v, %v and %v, %v; want %v", c.file, got, err, wide, wideErr, c.want)
		}
	}
	if got, err := npy.ReadVector[complex128](bytes.NewReader(file[uint32](">c8", "(1,)", 0x803f, 0xc0))); err != nil || got[0] != 1-2i {
		t.Errorf("got %v, %v, want 1−2i", got, err)
	}
}

// The sizes take several tiles and bands, in both directions.
func TestOrdersAndRows(t *testing.T) {
	for _, size := range [][2]int{{2, 3}, {8200, 70}, {35, 20_000}} {
		rows, cols := size[0], size[1]
		want, byRows, byColumns := blas.NewMatrix[float64](rows, cols), make([]int32, rows*cols), make([]int32, rows*cols)
		for i := range want.Data {
			want.Data[i], byRows[i], byColumns[i%cols*rows+i/cols] = float64(i), int32(i), int32(i)
		}
		for isFortran, elements := range map[string][]int32{"False": byRows, "True": byColumns} {
			content := withHeader(fmt.Sprintf("{'descr': '<i4', 'fortran_order': %s, 'shape': (%d, %d)}", isFortran, rows, cols), elements...)
			for _, r := range readers(content) {
				if got, err := npy.Read[float64](r); err != nil || !slices.Equal(got.Data, want.Data) {
					t.Errorf("%v, %s, %T: Read differs: %v", size, isFortran, r, err)
				}
			}
			for i, r := range readers(content) {
				got, err := collect(npy.Rows[float64](r), cols)
				if isRefused := i == 1 && isFortran == "True"; isRefused != errors.Is(err, errors.ErrUnsupported) || !isRefused && !slices.Equal(got.Data, want.Data) {
					t.Errorf("%v, %s, %T: Rows differs: %v", size, isFortran, r, err)
				}
			}
		}
	}
}

func TestThreadsShareALongArray(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes 70 MB")
	}
	var content bytes.Buffer
	long := anyBits[float64](1, 9_000_001).Data
	filetest.Check(t, errors.Join(npy.WriteVector(&content, long), npy.WriteVector(&content, []float64{5})))
	r := bytes.NewReader(content.Bytes())
	if !bytes.Equal(memory.BytesOf(must(npy.ReadVector[float64](r))), memory.BytesOf(long)) || must(npy.ReadVector[float64](r))[0] != 5 {
		t.Error("the arrays differ")
	}
}

func TestArraysThatFollowEachOther(t *testing.T) {
	first := withHeader("{'descr': '<f8', 'fortran_order': True, 'shape': (2, 2)}", 1.0, 3, 2, 4)
	content := slices.Concat(first, list("<f8", 5.0))
	for _, r := range readers(content) {
		got := append(must(npy.Read[float64](r)).Data, must(npy.ReadVector[float64](r))...)
		if _, err := npy.Read[float64](r); !slices.Equal(got, []float64{1, 2, 3, 4, 5}) || !errors.Is(err, io.EOF) {
			t.Errorf("got %v, and then %v", got, err)
		}
	}
	path := filepath.Join(t.TempDir(), "two.npy")
	filetest.Check(t, os.WriteFile(path, content, 0o600))
	if _, err := npy.ReadFile[float64](path); !errors.Is(err, npy.ErrFormat) || !strings.Contains(err.Error(), "two.npy: bad format: more bytes follow") {
		t.Errorf("got %v", err)
	}
}

func TestNames(t *testing.T) {
	content := zipped(zip.Deflate, map[string][]byte{"x": file("<f4", "(1, 2)", []float32{1, 2}...), "y": list("<f8", 3.0), "__MACOSX/._x": {0}})
	if got, err := npy.List(bytes.NewReader(content)); err != nil || !reflect.DeepEqual(got, []npy.Info{{"x", "<f4", []int{1, 2}, false}, {"y", "<f8", []int{1}, false}}) {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := npy.ReadVector[float64](bytes.NewReader(content), npy.Name("y")); err != nil || got[0] != 3 {
		t.Errorf("got %v, %v", got, err)
	}
	expectRefusal(t, content, npy.ErrAmbiguous, `["x" "y"]`)
	expectRefusal(t, content, fs.ErrNotExist, `["x" "y"]`, npy.Name("z"))
	expectRefusal(t, list("<f8", 1.0), fs.ErrNotExist, "single array", npy.Name("z"))
}

// allocated returns the bytes that a call takes from the heap.
func allocated(call func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	call()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// expectRefusal checks that Read and Rows both fail, and take little memory.
func expectRefusal(t *testing.T, content []byte, cause error, text string, options ...npy.Option) {
	t.Helper()
	for i := range 2 {
		var m blas.Matrix[float32]
		var errs [2]error
		bytes := allocated(func() {
			m, errs[0] = npy.Read[float32](readers(content)[i], options...)
			for _, err := range npy.Rows[float32](readers(content)[i], options...) {
				errs[1] = err
			}
		})
		for _, err := range errs {
			if !errors.Is(err, cause) || !strings.Contains(err.Error(), text) || m.Data != nil || m.Rows != 0 || bytes > 2<<20 {
				t.Errorf("%.80q: got %v after %d bytes; want %v and %q", content, err, bytes, cause, text)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		file  []byte
		cause error
		text  string
	}{
		{nil, io.ErrUnexpectedEOF, "empty"},
		{[]byte("1,2\n3,4\n"), npy.ErrFormat, "no .npy"},
		{[]byte("\x80\x04\x95"), npy.ErrFormat, "pickle"},
		{[]byte("\x93NUMPY\x04\x00\x00\x00"), errors.ErrUnsupported, "version is 4"},
		{[]byte("\x93NUMPY\x02\x00\xff\xff\xff\xff{"), io.ErrUnexpectedEOF, "header"},
		{withHeader[byte]("{'descr': '<f8', 'shape': (0,)}"), npy.ErrFormat, "fortran_order"},
		{file[byte]("<f8", "(-1, 2)"), npy.ErrFormat, "shape"},
		{list[byte]("|O", 1), errors.ErrUnsupported, "never unpickled"},
		{withHeader[byte]("{'descr': [('a', '<f8')], 'fortran_order': False, 'shape': (0,)}"), errors.ErrUnsupported, "structured"},
		{list[byte]("<f16"), errors.ErrUnsupported, "extended precision"},
		{file("<f8", "(1, 1, 1)", 1.0), errors.ErrUnsupported, "3 dimensions"},
		{list("<c16", 1+0i), errors.ErrUnsupported, "complex"},
		{list[int32]("<i4", 1, 1<<24+1), npy.ErrInexact, "16777217"},
		{list[uint64]("<u8", math.MaxUint64), npy.ErrInexact, "18446744073709551615"},
		{list("<f8", 1e39), npy.ErrInexact, "1e+39"},
		{file("<f8", "(20000, 20000)", 1.0), io.ErrUnexpectedEOF, "cut short"},
		{file("<f8", "(1, 2000000000)", 1.0), io.ErrUnexpectedEOF, "cut short"},
		{file("<f8", "(2000000000, 2000000000)", 1.0), npy.ErrTooLarge, "claims"},
		{file("<f8", "(99999999999999999999,)", 1.0), npy.ErrTooLarge, "claims"},
		{file[byte]("<f8", "(2000000000, 0)"), npy.ErrTooLarge, "MaxEmptyBytes"},
		{zipped(zip.Deflate, map[string][]byte{"x": file("<f8", "(20000, 20000)", 1.0)}), io.ErrUnexpectedEOF, "cut short"},
		{zipped(zip.Store, nil), fs.ErrNotExist, "no arrays"},
		{sparseFile("csr", nil), errors.ErrUnsupported, "ReadSparse"},
	} {
		expectRefusal(t, c.file, c.cause, c.text)
	}
	if _, err := npy.ReadVector[float64](bytes.NewReader(file("<f8", "(2, 2)", 1.0, 2, 3, 4))); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v for a matrix as a vector", err)
	}
	for _, err := range []error{errorOf(npy.Read[float64](nil)), errorOf(npy.List(bytes.NewReader(list("<f8", 1.0)), nil)), errorOf(npy.ReadFile[float64](t.TempDir()))} {
		if err == nil {
			t.Error("a mistake was accepted")
		}
	}
}

func errorOf[V any](_ V, err error) error { return err }

func TestEveryCutIsAnError(t *testing.T) {
	plain := file("<f8", "(2, 2)", 1.0, 2, 3, 4)
	for length := 1; length < len(plain); length++ {
		expectRefusal(t, plain[:length], io.ErrUnexpectedEOF, "")
	}
	archive := zipped(zip.Deflate, map[string][]byte{"x": plain})
	for length := 2; length < len(archive); length++ {
		expectRefusal(t, archive[:length], npy.ErrFormat, "cut short")
	}
}

func TestDamagedAndLyingArchives(t *testing.T) {
	zeros := map[string][]byte{"x": list("<f4", make([]float32, 1000)...)}
	damaged := zipped(zip.Store, zeros)
	damaged[500]++
	expectRefusal(t, damaged, npy.ErrFormat, "checksum")

	compressed := zipped(zip.Deflate, zeros)
	expectRefusal(t, compressed, npy.ErrTooLarge, "MaxExpandedBytes", npy.MaxExpandedBytes(4000))
	must(npy.Read[float32](bytes.NewReader(compressed), npy.MaxExpandedBytes(int64(len(zeros["x"])))))
	must(npy.Read[float32](bytes.NewReader(zipped(zip.Store, zeros)), npy.MaxExpandedBytes(0)))

	// The directory agrees with a header that claims 1.6 GB.
	header := file[byte]("<f4", "(20000, 20000)")
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		lying := zipped(method, map[string][]byte{"x": header})
		const sizeOffset = 24
		binary.LittleEndian.PutUint32(lying[bytes.Index(lying, []byte("PK\x01\x02"))+sizeOffset:], uint32(len(header)+4*20000*20000))
		expectRefusal(t, lying, io.ErrUnexpectedEOF, "")
	}
}

func TestAnErrorWithTheLastBytesIsKept(t *testing.T) {
	damaged := []byte(filetest.Gzip(string(list("<f8", 1.0, 2))))
	damaged[len(damaged)-8]++ // in its checksum
	if v, err := npy.ReadVector[float64](must(gzip.NewReader(bytes.NewReader(damaged)))); !errors.Is(err, gzip.ErrChecksum) {
		t.Errorf("got %v, %v", v, err)
	}
}

func TestMemory(t *testing.T) {
	const rows, cols = 2000, 1000
	for _, order := range []string{"False", "True"} {
		content := append(withHeader[byte](fmt.Sprintf("{'descr': '<f8', 'fortran_order': %s, 'shape': (%d, %d)}", order, rows, cols)), make([]byte, 8*rows*cols)...)
		whole := allocated(func() { must(npy.Read[float64](bytes.NewReader(content))) })
		byRows := allocated(func() {
			for _, err := range npy.Rows[float64](bytes.NewReader(content)) {
				filetest.Check(t, err)
			}
		})
		if whole > 8*rows*cols+2<<20 || byRows > 6<<20 {
			t.Errorf("Fortran order %s: %d bytes for the whole, and %d by rows", order, whole, byRows)
		}
	}
}

func TestRowsMayBeLeftEarly(t *testing.T) {
	for row, err := range npy.Rows[float64](bytes.NewReader(file("<f8", "(2, 1)", 1.0, 2))) {
		if err != nil || row.Values[0] != 1 {
			t.Errorf("got %v, %v", row, err)
		}
		break
	}
}

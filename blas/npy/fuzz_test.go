package npy_test

import (
	"archive/zip"
	"bytes"
	"testing"

	"github.com/ballast/ballast/blas/npy"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/tests/filetest"
)

var fuzzLimits = []npy.Option{npy.MaxExpandedBytes(1 << 20), npy.MaxEmptyBytes(1 << 12)}

// A file, a stream and the rows must agree, on the matrix or on failing.
func FuzzDense(f *testing.F) {
	plain := file("<f8", "(2, 2)", 1.0, 2, 3, 4)
	for _, seed := range [][]byte{
		plain, list[uint16](">f2", 1, 2), list[int64]("<i8", 1<<53, 3), file[byte]("|b1", "()", 1), list("<c16", 1+2i),
		withHeader[int16]("{'descr': '>i2', 'fortran_order': True, 'shape': (3L, 2L)}", 1, 2, 3, 4, 5, 6),
		zipped(zip.Store, parts{"x": plain}), zipped(zip.Deflate, parts{"x": plain}),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		_, listErr := npy.List(bytes.NewReader(content))
		_, complexErr := npy.Read[complex128](bytes.NewReader(content), fuzzLimits...)
		m, err := npy.Read[float64](bytes.NewReader(content), fuzzLimits...)
		streamed, streamErr := npy.Read[float64](bytes.NewBuffer(content), fuzzLimits...)
		if (err == nil) != (streamErr == nil) || err == nil && (listErr != nil || complexErr != nil) || !bytes.Equal(memory.BytesOf(m.Data), memory.BytesOf(streamed.Data)) {
			t.Fatalf("got %v, %v; from a stream %v, %v; from List %v; as complex %v", m, err, streamed, streamErr, listErr, complexErr)
		}
		var values []float64
		var rowsErr error
		for row, err := range npy.Rows[float64](bytes.NewReader(content), fuzzLimits...) {
			values, rowsErr = append(values, row.Values...), err
		}
		if rowsErr == nil && (err != nil || !bytes.Equal(memory.BytesOf(values), memory.BytesOf(m.Data))) {
			t.Fatalf("got the rows %v, and the matrix %v, %v", values, m, err)
		}
	})
}

// The fuzzer changes the parts, since it could hardly change an archive and keep its checksums. What is read must be sound enough to
// write, and then read back the same.
func FuzzSparse(f *testing.F) {
	shape, data := list[int64]("<i8", 2, 3), list[int32]("<i4", 5, 7)
	f.Add("csr", shape, list[int32]("<i4", 0, 1, 2), list[int64]("<i8", 1, 0), data)
	f.Add("csc", shape, list[int64]("<i8", 0, 2, 2, 2), list[int32]("<i4", 1, 1), list("<f8", 5.0, 7))
	f.Add("coo", shape, list[int32]("<i4", 1, 1), list[int32]("<i4", 2, 2), list[byte]("|b1", 1, 1))
	f.Add("coords", shape, file[int32]("<i4", "(2, 2)", 0, 1, 1, 0), []byte{}, data)
	f.Fuzz(func(t *testing.T, format string, shape, first, second, data []byte) {
		changes := parts{"shape": shape, "indptr": first, "row": first, "indices": second, "col": second, "data": data}
		if format == "coords" {
			format, changes["coords"] = "coo", first
		}
		m, err := npy.ReadSparse[float32](bytes.NewReader(sparseFile(format, changes)), fuzzLimits...)
		if err != nil {
			return
		}
		var written bytes.Buffer
		filetest.Check(t, npy.WriteSparse(&written, m))
		if again := must(npy.ReadSparse[float32](&written)); filetest.Describe(again) != filetest.Describe(m) {
			t.Fatalf("got %s, and then %s", filetest.Describe(m), filetest.Describe(again))
		}
	})
}

package npy_test

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ballast/ballast/blas/npy"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/tests/filetest"
	"github.com/ballast/ballast/internal/tests/proptest"
)

type parts = map[string][]byte

func TestSparseReadsBack(t *testing.T) {
	proptest.Property(t, func(t *rapid.T) {
		m := proptest.DrawCSR(t, 50, proptest.Finite[float32]())
		var content bytes.Buffer
		filetest.Check(t, npy.WriteSparse(&content, m))
		if got := must(npy.ReadSparse[float32](&content)); filetest.Describe(got) != filetest.Describe(m) {
			t.Errorf("got %s, want %s", filetest.Describe(got), filetest.Describe(m))
		}
	})
}

func TestSparseForms(t *testing.T) {
	usual, atOnePlace := []float32{0, 5, 0, 7, 0, 0}, list[int64]("<i8", 1, 1)
	for name, c := range map[string]struct {
		file []byte
		want []float32
	}{
		"csr":        {sparseFile("csr", nil), usual},
		"csc":        {sparseFile("csc", nil), usual},
		"coo":        {sparseFile("coo", nil), usual},
		"coords":     {sparseFile("coo", parts{"row": nil, "col": nil, "coords": file[int64]("<i8", "(2, 2)", 0, 1, 1, 0)}), usual},
		"UTF-32":     {sparseFile("csr", parts{"format": file("<U3", "()", 'c', 's', 'r')}), usual},
		"spare room": {sparseFile("csr", parts{"indices": list[int32]("<i4", 1, 0, 99), "data": list("<f8", 5.0, 7, 9)}), usual},
		"repeated":   {sparseFile("coo", parts{"row": atOnePlace, "col": atOnePlace}), []float32{0, 0, 0, 0, 12, 0}},
		"booleans":   {sparseFile("coo", parts{"row": atOnePlace, "col": atOnePlace, "data": list[byte]("|b1", 1, 1)}), []float32{0, 0, 0, 0, 1, 0}},
		"integers":   {sparseFile("coo", parts{"row": atOnePlace, "col": atOnePlace, "data": list[int32]("<i4", 1<<23, 1)}), []float32{0, 0, 0, 0, 1<<23 + 1, 0}},
	} {
		if got, err := npy.ReadSparse[float32](bytes.NewReader(c.file)); err != nil || !slices.Equal(got.ToDense().Data, c.want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestSparseRefusals(t *testing.T) {
	atOnePlace := list[int64]("<i8", 1, 1)
	for _, c := range []struct {
		file  []byte
		cause error
		text  string
	}{
		{list("<f8", 1.0), errors.ErrUnsupported, "no sparse matrix"},
		{sparseFile("dia", nil), errors.ErrUnsupported, "tocsr"},
		{sparseFile("csr", parts{"format": list[byte]("|O", 1)}), npy.ErrFormat, `"format"`},
		{sparseFile("csr", parts{"indptr": nil}), fs.ErrNotExist, `"indptr"`},
		{sparseFile("csr", parts{"indptr": list[int32]("<i4")}), sparse.ErrMalformed, "row pointers"},
		{sparseFile("csr", parts{"indptr": list[int32]("<i4", 0, 2, 1)}), sparse.ErrMalformed, "row"},
		{sparseFile("csr", parts{"indices": list[int32]("<i4", 1, 3)}), sparse.ErrMalformed, "index 3"},
		{sparseFile("csr", parts{"indices": list[int64]("<i8", 1, 1<<32)}), npy.ErrInexact, "4294967296"},
		{sparseFile("csr", parts{"indices": list("<f8", 1.0, 0)}), npy.ErrFormat, "integers"},
		{sparseFile("csc", parts{"indices": list[int32]("<i4", 2, 0)}), sparse.ErrMalformed, "index 2"},
		{sparseFile("coo", parts{"row": list[int32]("<i4", -1, 0)}), sparse.ErrMalformed, "(-1, 1)"},
		{sparseFile("coo", parts{"row": list[int32]("<i4", 0)}), sparse.ErrMalformed, "differ in length"},
		{sparseFile("coo", parts{"shape": list[int64]("<i8", 2e9, 3)}), npy.ErrTooLarge, "MaxEmptyBytes"},
		{sparseFile("csc", parts{"shape": list[int64]("<i8", 2e9, 3)}), npy.ErrTooLarge, "MaxEmptyBytes"},
		{sparseFile("csr", parts{"shape": list[int64]("<i8", 2, 1<<31)}), npy.ErrTooLarge, "2147483648"},
		{sparseFile("coo", parts{"row": atOnePlace, "col": atOnePlace, "data": list[int32]("<i4", 1<<24, 1)}), npy.ErrInexact, "repeated integers"},
		{sparseFile("coo", parts{"row": atOnePlace, "col": atOnePlace, "data": list("<f8", 3e38, 3e38)}), npy.ErrInexact, "too large"},
	} {
		var m *sparse.CSR[float32]
		var err error
		taken := allocated(func() { m, err = npy.ReadSparse[float32](bytes.NewReader(c.file)) })
		if m != nil || !errors.Is(err, c.cause) || !strings.Contains(err.Error(), c.text) || taken > 2<<20 {
			t.Errorf("got %v after %d bytes; want %v and %q", err, taken, c.cause, c.text)
		}
	}
}

func TestTheLimitIsForAllParts(t *testing.T) {
	var content bytes.Buffer
	filetest.Check(t, npy.WriteSparse(&content, sparse.FromDense(anyBits[float32](100, 100)), npy.Compressed()))
	for limit, want := range map[int64]error{60_000: npy.ErrTooLarge, 90_000: nil} {
		if _, err := npy.ReadSparse[float32](bytes.NewReader(content.Bytes()), npy.MaxExpandedBytes(limit)); !errors.Is(err, want) {
			t.Errorf("in %d bytes: got %v, want %v", limit, err, want)
		}
	}
}

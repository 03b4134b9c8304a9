package npy

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/operand"
	"github.com/ballast/ballast/internal/rowblock"
)

func archiveOutput(arrays []Array, options []Option) output {
	c, err := newConfig(options)
	if err == nil {
		err = checkArrays(arrays)
	}
	return output{isArchive: true, mistake: err, write: func(w io.Writer) error {
		archive, method := zip.NewWriter(w), zip.Store
		if c.compresses {
			method = zip.Deflate
		}
		for _, a := range arrays {
			// With zip's earliest date, the same arrays always give the same bytes.
			member, err := archive.CreateHeader(&zip.FileHeader{Name: a.name + ".npy", Method: method, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)})
			if err != nil {
				return err
			}
			if err := a.writeTo(member); err != nil {
				return err
			}
		}
		return archive.Close()
	}}
}

func checkArrays(arrays []Array) error {
	const longestName = 1 << 12
	isTaken := map[string]bool{}
	for i, a := range arrays {
		switch {
		case a.name == "":
			return fmt.Errorf("array %d of %d has no name", i+1, len(arrays))
		case len(a.name) > longestName || !utf8.ValidString(a.name) || strings.ContainsAny(a.name, "\x00\\"): // which Python would change
			return fmt.Errorf("the name %.50q is too long, is not UTF-8, or has a NUL or a backslash", a.name)
		case isTaken[a.name]:
			return fmt.Errorf("two arrays have the name %q", a.name)
		case a.mistake != nil:
			return fmt.Errorf("array %q: %w", a.name, a.mistake)
		}
		isTaken[a.name] = true
	}
	return nil
}

func sparseOutput[T blas.Float](m *sparse.CSR[T], options []Option) output {
	if m == nil {
		return output{mistake: errors.New("the matrix is nil")}
	}
	rows, cols := m.Dims()
	rowPtr, colIdx, values := m.Raw()
	if !rowblock.Intact(rowPtr, colIdx, cols) {
		return output{mistake: operand.ErrChanged}
	}
	// SciPy gives both lists the wider of their types, so narrow pointers save it from widening every index.
	pointers := integers("indptr", rowPtr)
	if len(values) <= math.MaxInt32 {
		narrow := make([]int32, len(rowPtr))
		for i, pointer := range rowPtr {
			narrow[i] = int32(pointer)
		}
		pointers = integers("indptr", narrow)
	}
	return archiveOutput([]Array{
		integers("indices", colIdx), pointers, newArray("format", "|S3", nil, []byte("csr")), integers("shape", []int64{int64(rows), int64(cols)}),
		Vector("data", values), newArray("_is_array", "|b1", nil, []byte{1}),
	}, options)
}

func integers[I int32 | int64](name string, list []I) Array {
	return newArray(name, indexElement[I]().descr(), []int{len(list)}, memory.BytesOf(list))
}

package npy_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/memory"
)

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

// anyBits returns a matrix of random bytes, and so of NaNs with payloads too.
func anyBits[T blas.Number](rows, cols int) blas.Matrix[T] {
	m := blas.NewMatrix[T](rows, cols)
	must(rand.NewChaCha8([32]byte{}).Read(memory.BytesOf(m.Data)))
	return m
}

// withHeader returns a file of version 1. Its elements are little-endian.
func withHeader[E any](header string, elements ...E) []byte {
	file := append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header...)
	return must(binary.Append(file, binary.LittleEndian, elements))
}

// file returns one in C order.
func file[E any](descr, shape string, elements ...E) []byte {
	return withHeader(fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }\n", descr, shape), elements...)
}

func list[E any](descr string, elements ...E) []byte {
	return file(descr, fmt.Sprintf("(%d,)", len(elements)), elements...)
}

// zipped returns an archive of the files, whose names get ".npy".
func zipped(method uint16, files map[string][]byte) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		must(must(w.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: method})).Write(files[name]))
	}
	must(0, w.Close())
	return archive.Bytes()
}

// sparseFile returns the matrix [0 5 0; 7 0 0] in one of SciPy's forms, after changes to its parts. A nil part is left out.
func sparseFile(format string, changes map[string][]byte) []byte {
	parts := map[string][]byte{"format": file("|S3", "()", []byte(format)...), "shape": list[int64]("<i8", 2, 3), "data": list("<f8", 5.0, 7)}
	switch format {
	case "coo":
		parts["row"], parts["col"] = list[int32]("<i4", 0, 1), list[int32]("<i4", 1, 0)
	case "csc":
		parts["indptr"], parts["indices"], parts["data"] = list[int32]("<i4", 0, 1, 2, 2), list[int32]("<i4", 1, 0), list("<f8", 7.0, 5)
	default:
		parts["indptr"], parts["indices"] = list[int32]("<i4", 0, 1, 2), list[int32]("<i4", 1, 0)
	}
	maps.Copy(parts, changes)
	maps.DeleteFunc(parts, func(_ string, part []byte) bool { return part == nil })
	return zipped(zip.Store, parts)
}

// collect puts rows together.
func collect(rows iter.Seq2[sparse.Vector[float64], error], cols int) (blas.Matrix[float64], error) {
	m := blas.NewMatrix[float64](0, cols)
	for row, err := range rows {
		if err != nil {
			return m, err
		}
		m.Rows, m.Data = m.Rows+1, append(m.Data, make([]float64, cols)...)
		sparse.Copy(row, m.Row(m.Rows-1))
	}
	return m, nil
}

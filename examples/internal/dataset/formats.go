package dataset

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/npy"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/blas/sparse/mtx"
)

// A file's name gives its format. One array of an archive is FILE.npz:NAME.
var (
	numPyName           = regexp.MustCompile(`(?is)^(.*\.np[yz])$|^(.*?\.npz):(.+)$`)
	compressedNumPyName = regexp.MustCompile(`(?i)\.np[yz]\.(gz|bz2|xz|zst)$`)
	marketName          = regexp.MustCompile(`(?i)\.(mtx|mm)(\.gz|\.bz2)?$`)
)

// HasLabels reports whether a name is that of a LIBSVM file, and not of a matrix alone.
func HasLabels(name string) bool {
	return !numPyName.MatchString(name) && !marketName.MatchString(name)
}

// PathOf returns a name without that of an array.
func PathOf(name string) string {
	path, _ := splitName(name)
	return path
}

func splitName(name string) (path, array string) {
	if match := numPyName.FindStringSubmatch(name); match != nil {
		return match[1] + match[2], match[3]
	}
	return name, ""
}

// rowSource is a matrix file that has been opened.
type rowSource struct {
	rows, cols int
	each       iter.Seq2[sparse.Vector[float64], error]
	heldBytes  int64
}

// The memory for reading a whole matrix, for each entry or row. A symmetric text stands for twice its entries.
const peakPerSparseEntry, peakPerTextEntry, peakPerDenseEntry = 56, 96, 16

// numPyFile is the headers of one.
type numPyFile struct {
	path, array string
	arrays      []npy.Info
}

// listNumPy checks that a name's file has its array, if it names one.
func listNumPy(name string) (f numPyFile, err error) {
	f.path, f.array = splitName(name)
	if info, err := os.Stat(f.path); err == nil && !info.Mode().IsRegular() {
		return f, fmt.Errorf("%s is read twice, so it must be a regular file", f.path)
	}
	if f.arrays, err = npy.ListFile(f.path); err != nil {
		return f, err
	}
	if _, found := f.dense(); !found && !f.isSparse() { // the reader words the error
		_, err = npy.ReadFile[float64](f.path, named(f.array)...)
	}
	if errors.Is(err, npy.ErrAmbiguous) {
		err = fmt.Errorf("%w; here, that is FILE.npz:NAME", err)
	}
	return f, err
}

func (f numPyFile) has(name string) bool {
	return slices.ContainsFunc(f.arrays, func(a npy.Info) bool { return a.Name == name })
}

func (f numPyFile) isSparse() bool {
	return f.array == "" && f.has("format") && f.has("shape") && f.has("data")
}

func (f numPyFile) dense() (info npy.Info, found bool) {
	for _, a := range f.arrays {
		if a.Name == f.array || f.array == "" && len(f.arrays) == 1 {
			return a, true
		}
	}
	return info, false
}

// Check finds a missing file or array, and reads no data. A LIBSVM name may be each rank's own.
func Check(name string) (err error) {
	switch {
	case numPyName.MatchString(name):
		_, err = listNumPy(name)
	case compressedNumPyName.MatchString(name):
		err = fmt.Errorf("%s: decompress it first", name)
	case !HasLabels(name) || !strings.Contains(name, "{rank}"):
		_, err = os.Stat(name)
	}
	return err
}

// openRows streams a dense NumPy array. Other matrices are read whole, if that takes no more than the given memory.
func openRows(name string, memory int64) (rowSource, error) {
	if marketName.MatchString(name) {
		return heldRows(mtx.ReadFile[float64](name, mtx.MaxEntries(memory/peakPerTextEntry), mtx.MaxEmptyBytes(memory/8)))
	}
	f, err := listNumPy(name)
	if err != nil {
		return rowSource{}, err
	}
	// The headers are checked against the memory here, and the reader holds each array to its header.
	options := append(named(f.array), npy.MaxExpandedBytes(math.MaxInt64), npy.MaxEmptyBytes(memory/8))
	if f.isSparse() {
		for _, part := range f.arrays {
			if err := checkHeld(f.path, part, memory/peakPerSparseEntry); err != nil {
				return rowSource{}, err
			}
		}
		return heldRows(npy.ReadSparseFile[float64](f.path, options...))
	}
	info, _ := f.dense()
	if isInArchive := info.Name != ""; isInArchive && info.ByColumns {
		if err := checkHeld(f.path, info, memory/peakPerDenseEntry); err != nil {
			return rowSource{}, err
		}
		return denseRows(npy.ReadFile[float64](f.path, options...))
	}
	shape, heldRows := append(info.Shape, 1, 1), 1
	if info.ByColumns {
		heldRows = min(shape[0], 32) // as npy.Rows says
	}
	return rowSource{shape[0], shape[1], npy.FileRows[float64](f.path, options...), int64(8*heldRows+4) * int64(min(shape[1], math.MaxInt32))}, nil
}

func named(array string) []npy.Option {
	if array == "" {
		return nil
	}
	return []npy.Option{npy.Name(array)}
}

func elementsOf(array npy.Info) float64 {
	elements := 1.0
	for _, length := range array.Shape {
		elements *= float64(length)
	}
	return elements
}

func checkHeld(path string, array npy.Info, mostElements int64) error {
	if elements := elementsOf(array); elements > float64(mostElements) {
		return fmt.Errorf("%s: %w: %q has %.0f elements, and there is memory for %d", path, npy.ErrTooLarge, array.Name, elements, mostElements)
	}
	return nil
}

func heldRows(x *sparse.CSR[float64], err error) (rowSource, error) {
	if err != nil {
		return rowSource{}, err
	}
	rows, cols := x.Dims()
	return rowSource{rows, cols, eachOf(rows, x.Row), 12*int64(x.NNZ()) + 8*int64(rows)}, nil
}

func denseRows(x blas.Matrix[float64], err error) (rowSource, error) {
	indices := make([]int32, x.Cols)
	for j := range indices {
		indices[j] = int32(j)
	}
	row := func(i int) sparse.Vector[float64] { return sparse.Vector[float64]{Indices: indices, Values: x.Row(i)} }
	return rowSource{x.Rows, x.Cols, eachOf(x.Rows, row), 8 * int64(len(x.Data))}, err
}

func eachOf(rows int, row func(i int) sparse.Vector[float64]) iter.Seq2[sparse.Vector[float64], error] {
	return func(yield func(sparse.Vector[float64], error) bool) {
		for i := 0; i < rows && yield(row(i), nil); i++ {
		}
	}
}

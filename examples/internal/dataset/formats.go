package dataset

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"regexp"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/npy"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/blas/sparse/libsvm"
	"github.com/ballast/ballast/blas/sparse/mtx"
)

// A file's name gives its format. One array of an archive is FILE.npz:NAME.
var (
	numPyName  = regexp.MustCompile(`(?is)^(.*\.np[yz])$|^(.*?\.npz):(.+)$`)
	marketName = regexp.MustCompile(`(?i)\.(mtx|mm)(\.gz|\.bz2)?$`)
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

// peakPerEntry bounds the memory for reading a whole matrix: about three copies, of two entries each if it is symmetric.
const peakPerEntry = 96

// openRows streams a dense NumPy array. Other matrices are read whole, if that takes no more than the given memory.
func openRows(name string, memory int64) (rowSource, error) {
	if marketName.MatchString(name) {
		return heldRows(mtx.ReadFile[float64](name, mtx.MaxEntries(memory/peakPerEntry), mtx.MaxEmptyBytes(memory/8)))
	}
	path, array := splitName(name)
	arrays, err := npy.ListFile(path)
	if err != nil {
		return rowSource{}, err
	}
	find := func(name string) int {
		return slices.IndexFunc(arrays, func(a npy.Info) bool { return a.Name == name })
	}
	limits := []npy.Option{npy.MaxExpandedBytes(memory / 4), npy.MaxEmptyBytes(memory / 8)}
	if data := find("data"); array == "" && data >= 0 && find("format") >= 0 {
		if err := checkHeld(path, arrays[data], memory/peakPerEntry); err != nil {
			return rowSource{}, err
		}
		return heldRows(npy.ReadSparseFile[float64](path, limits...))
	}
	chosen := find(array)
	if array == "" && len(arrays) == 1 {
		chosen = 0
	}
	if chosen < 0 { // the reader words the error
		_, err := npy.ReadFile[float64](path, named(array)...)
		return rowSource{}, explainName(err)
	}
	info := arrays[chosen]
	if isInArchive := info.Name != ""; isInArchive && info.ByColumns {
		const twoCopies = 16
		if err := checkHeld(path, info, memory/twoCopies); err != nil {
			return rowSource{}, err
		}
		return denseRows(npy.ReadFile[float64](path, append(named(array), npy.MaxExpandedBytes(memory))...))
	}
	shape := append(info.Shape, 1, 1)
	return rowSource{rows: shape[0], cols: shape[1], each: npy.FileRows[float64](path, append(named(array), npy.MaxExpandedBytes(math.MaxInt64))...)}, nil
}

func named(array string) []npy.Option {
	if array == "" {
		return nil
	}
	return []npy.Option{npy.Name(array)}
}

func explainName(err error) error {
	if errors.Is(err, npy.ErrAmbiguous) {
		return fmt.Errorf("%w; here, that is FILE.npz:NAME", err)
	}
	return err
}

func checkHeld(path string, array npy.Info, mostElements int64) error {
	elements := 1.0
	for _, length := range array.Shape {
		elements *= float64(length)
	}
	if elements > float64(mostElements) {
		return fmt.Errorf("%s: %w: it has %.0f elements, and there is memory for %d", path, npy.ErrTooLarge, elements, mostElements)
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

// readLabels reads a vector from a NumPy or Matrix Market file, or from text with one number on each line.
func readLabels(name string, memory int64) (labels []float64, err error) {
	if path, array := splitName(name); numPyName.MatchString(name) {
		labels, err = npy.ReadVectorFile[float64](path, append(named(array), npy.MaxExpandedBytes(memory))...)
		return labels, explainName(err)
	}
	if marketName.MatchString(name) {
		m, err := mtx.ReadDenseFile[float64](name, mtx.MaxEmptyBytes(memory))
		if err == nil && m.Rows != 1 && m.Cols != 1 {
			return nil, fmt.Errorf("%s: labels must be one row or one column, and not %d×%d", name, m.Rows, m.Cols)
		}
		return m.Data, err
	}
	for row, err := range libsvm.FileRows[float64](name) {
		if err != nil {
			return nil, fmt.Errorf("the labels must be one number on each line: %w", err)
		}
		if len(row.Features.Indices) > 0 {
			return nil, fmt.Errorf("%s: row %d has more than a label", name, len(labels)+1)
		}
		labels = append(labels, row.Label)
	}
	return labels, nil
}

package libsvm

import (
	"bytes"
	"errors"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/tests/filetest"
	"github.com/ballast/ballast/internal/tests/proptest"
)

func TestRoundTrip(t *testing.T) {
	proptest.Property(t, roundTrip[float32])
	proptest.Property(t, roundTrip[float64])
}

func roundTrip[T blas.Float](t *rapid.T) {
	data := &Dataset[T]{X: proptest.DrawCSR(t, math.MaxInt32, proptest.Finite[T]())}
	rows, cols := data.X.Dims()
	data.Labels = rapid.SliceOfN(proptest.Finite[T](), rows, rows).Draw(t, "labels")
	if rows > 0 && rapid.Bool().Draw(t, "ranked") {
		data.QueryIDs = rapid.SliceOfN(rapid.Int64(), rows, rows).Draw(t, "queries")
	}
	options := []Option{Columns(cols)}
	if rapid.Bool().Draw(t, "zero-based") {
		options = append(options, ZeroBased())
	}
	var text bytes.Buffer
	filetest.Check(t, Write(&text, data, options...))
	if got, want := describe(Read[T](&text, options...)), describe(data, nil); got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}

func cleanData(t *testing.T) *Dataset[float64] {
	data, err := Read[float64](strings.NewReader(clean))
	filetest.Check(t, err)
	return data
}

func TestWriteRefusesWhatReadWould(t *testing.T) {
	const longest = len("1 1:0.5 3:100000")
	unchanged := func(*Dataset[float64]) {}
	for _, test := range []struct {
		spoil   func(*Dataset[float64])
		options []Option
		want    string
	}{
		{func(d *Dataset[float64]) { d.X = nil }, nil, "no matrix"},
		{func(d *Dataset[float64]) { d.Labels = d.Labels[:2] }, nil, "2 labels for 3 rows"},
		{func(d *Dataset[float64]) { d.QueryIDs = []int64{1} }, nil, "1 query IDs for 3 rows"},
		{func(d *Dataset[float64]) { d.Labels[2] = math.NaN() }, nil, "row 2: label NaN: not a finite number"},
		{func(d *Dataset[float64]) { _, _, v := d.X.Raw(); v[3] = math.Inf(-1) }, nil, "row 2: value -Inf in column 3"},
		{unchanged, []Option{Columns(3)}, "row 2: index 4 is beyond the 3 columns"},
		{unchanged, []Option{MaxLineBytes(longest - 1)}, "row 0: no line end within 15 bytes"},
		{unchanged, []Option{DropExtraFeatures()}, "needs the Columns option"},
	} {
		data := cleanData(t)
		test.spoil(data)
		var text bytes.Buffer
		if err := Write(&text, data, test.options...); err == nil || !strings.Contains(err.Error(), test.want) || text.Len() > 0 {
			t.Errorf("got %q, %v; want nothing written and %q", &text, err, test.want)
		}
	}
	var text bytes.Buffer
	if err := Write(&text, cleanData(t), MaxLineBytes(longest)); err != nil || text.String() != clean {
		t.Errorf("got %q, %v; want %q", &text, err, clean)
	}
	if err := Write(filetest.FullDisk{}, cleanData(t)); !errors.Is(err, filetest.ErrFull) {
		t.Errorf("a failing writer gave %v", err)
	}
}

func TestRefusedWriteKeepsTheEarlierFile(t *testing.T) {
	for _, name := range []string{"train.svm", "train.svm.gz"} {
		path := filepath.Join(t.TempDir(), name)
		filetest.Check(t, WriteFile(path, cleanData(t)))
		if err := WriteFile[float64](path, nil); err == nil {
			t.Error("a nil data set was written")
		}
		if got := describe(ReadFile[float64](path)); got != cleanRead {
			t.Errorf("%s: got %s, want %s", name, got, cleanRead)
		}
	}
}

func TestChangedStructureIsNotWritten(t *testing.T) {
	data, err := Read[float64](strings.NewReader("1 1:1 3:2\n"))
	filetest.Check(t, err)
	_, colIdx, _ := data.X.Raw()
	colIdx[0] = -1
	var text strings.Builder
	if err := Write(&text, data); !errors.Is(err, sparse.ErrMalformed) || text.Len() > 0 {
		t.Errorf("got %v after writing %q", err, &text)
	}
}

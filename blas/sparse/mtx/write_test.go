package mtx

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
	finite := proptest.Finite[T]()
	values := rapid.OneOf(finite, finite, rapid.SampledFrom([]T{T(math.Inf(1)), T(math.Inf(-1)), T(math.NaN())}))
	m := proptest.DrawCSR(t, math.MaxInt32, values)
	var text bytes.Buffer
	filetest.Check(t, Write(&text, m))
	if got, want := describe(Read[T](&text)), describe(m, nil); got != want {
		t.Fatalf("got %s, want %s", got, want)
	}

	size := rapid.IntRange(0, 5)
	dense := blas.Matrix[T]{Rows: size.Draw(t, "rows"), Cols: size.Draw(t, "cols"), Stride: 7}
	dense.Data = rapid.SliceOfN(values, 7*dense.Rows, 7*dense.Rows).Draw(t, "data")
	filetest.Check(t, WriteDense(&text, dense))
	if got, want := describeDense(ReadDense[T](&text)), describeDense(dense, nil); got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}

func TestSpecialValuesAreSpelledAsInSciPy(t *testing.T) {
	var text strings.Builder
	filetest.Check(t, WriteDense(&text, blas.Matrix[float64]{Rows: 1, Cols: 3, Stride: 3, Data: []float64{math.Inf(1), math.Inf(-1), math.NaN()}}))
	if want := banner + "array real general\n1 3\nInfinity\n-Infinity\nNaN\n"; text.String() != want {
		t.Errorf("got %q, want %q", &text, want)
	}
}

func TestWriteErrors(t *testing.T) {
	var text bytes.Buffer
	for _, m := range []blas.Matrix[float64]{
		{Rows: -1},
		{Rows: 1, Cols: 2, Stride: 2, Data: make([]float64, 1)},
		{Rows: 2, Cols: 2, Stride: 3, Data: make([]float64, 4)},
		{Rows: 2, Cols: 2, Data: make([]float64, 4)},
	} {
		if err := WriteDense(&text, m); err == nil || text.Len() > 0 {
			t.Errorf("%v: got %q, %v", m, &text, err)
		}
	}
	if err := Write[float64](&text, nil); err == nil || text.Len() > 0 {
		t.Errorf("a nil matrix gave %q, %v", &text, err)
	}
	if err := WriteDense(filetest.FullDisk{}, blas.NewMatrix[float32](300, 300)); !errors.Is(err, filetest.ErrFull) {
		t.Errorf("a failing writer gave %v", err)
	}
}

func TestFilesSurviveARefusedWrite(t *testing.T) {
	m, err := Read[float64](strings.NewReader(clean))
	filetest.Check(t, err)
	for _, name := range []string{"x.mtx", "x.mtx.gz"} {
		path := filepath.Join(t.TempDir(), name)
		filetest.Check(t, WriteDenseFile(path, blas.NewMatrix[float64](1, 2)))
		if got, want := describeDense(ReadDenseFile[float64](path)), "1×2 [[0 0]]"; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
		filetest.Check(t, WriteFile(path, m))
		if err := WriteDenseFile(path, blas.Matrix[float64]{Rows: -1}); err == nil {
			t.Error("a negative dimension was written")
		}
		if got := describe(ReadFile[float64](path)); got != cleanRead {
			t.Errorf("%s: got %s, want %s", name, got, cleanRead)
		}
	}
}

func TestChangedStructureIsNotWritten(t *testing.T) {
	m, err := Read[float64](strings.NewReader(clean))
	filetest.Check(t, err)
	rowPtr, _, _ := m.Raw()
	rowPtr[3]++
	var text strings.Builder
	if err := Write(&text, m); !errors.Is(err, sparse.ErrMalformed) || text.Len() > 0 {
		t.Errorf("got %v after writing %q", err, &text)
	}
}

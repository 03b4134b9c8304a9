package mtx

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"testing/iotest"

	"gonum.org/v1/gonum/floats"

	"github.com/ballast/ballast/internal/tests/filetest"
)

// FuzzRead checks that any input is either refused with a line number or survives a round trip, that the sizes of
// reads and pieces make no difference, and that ReadDense agrees with Read.
func FuzzRead(f *testing.F) {
	for _, text := range spellings() {
		f.Add(text, uint8(3))
	}
	for _, form := range forms {
		f.Add(banner+form.text, uint8(0))
	}
	for _, fault := range faults {
		f.Add(fault.text, uint8(7))
	}
	f.Fuzz(func(t *testing.T, text string, pieceBytes uint8) {
		small := MaxEmptyBytes(1 << 14)
		m, err := Read[float64](strings.NewReader(text), small)
		want := describe(m, err)
		if got := describe(Read[float64](iotest.OneByteReader(strings.NewReader(text)), small, inPieces(1+int(pieceBytes)))); got != want {
			t.Fatalf("in small pieces: got %s, want %s", got, want)
		}
		if err != nil {
			if fault, ok := errors.AsType[*ParseError](err); !ok || fault.Line < 1 || m != nil {
				t.Fatalf("got %v, %v; want only a ParseError", m, err)
			}
			return
		}
		var written bytes.Buffer
		filetest.Check(t, Write(&written, m))
		if got := describe(Read[float64](&written)); got != want {
			t.Fatalf("after a round trip: got %s, want %s", got, want)
		}

		dense, err := ReadDense[float64](strings.NewReader(text), small)
		if errors.Is(err, ErrTooLarge) {
			return
		}
		filetest.Check(t, err)
		rowPtr, colIdx, values := m.Raw()
		for i := range dense.Rows {
			row := make([]float64, dense.Cols)
			for k := rowPtr[i]; k < rowPtr[i+1]; k++ {
				row[colIdx[k]] = values[k]
			}
			if !floats.Same(row, dense.Row(i)) {
				t.Fatalf("ReadDense gave %s, but Read gave %s", describeDense(dense, nil), want)
			}
		}
	})
}

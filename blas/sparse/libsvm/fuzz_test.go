package libsvm

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/ballast/ballast/internal/tests/filetest"
)

// FuzzRead checks that any input is either refused with a line number or survives a round trip, that the sizes of
// reads and pieces make no difference, and that Rows agrees with Read.
func FuzzRead(f *testing.F) {
	for _, text := range spellings() {
		f.Add(text, false, uint8(3))
	}
	for line := range badLines {
		f.Add(line, true, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, narrow bool, pieceBytes uint8) {
		var options []Option
		if narrow {
			options = []Option{ZeroBased(), Columns(50), DropExtraFeatures()}
		}
		data, err := Read[float64](strings.NewReader(text), options...)
		want := describe(data, err)
		divided := append(options, inPieces(1+int(pieceBytes)))
		if got := describe(Read[float64](iotest.OneByteReader(strings.NewReader(text)), divided...)); got != want {
			t.Fatalf("in small pieces: got %s, want %s", got, want)
		}
		rows, rowsErr := countRows(Rows[float64](strings.NewReader(text), divided...))
		if err != nil {
			if fault, ok := errors.AsType[*ParseError](err); !ok || fault.Line <= rows || data != nil || describe(data, rowsErr) != want {
				t.Fatalf("Read gave %v, %v, and Rows gave %d rows, %v", data, err, rows, rowsErr)
			}
			return
		}
		if rows != len(data.Labels) || rowsErr != nil {
			t.Fatalf("Rows gave %d rows, %v; want %s", rows, rowsErr, want)
		}
		var written bytes.Buffer
		filetest.Check(t, Write(&written, data, options...))
		data.Dropped = 0
		if got, want := describe(Read[float64](&written, options...)), describe(data, nil); got != want {
			t.Fatalf("after a round trip: got %s, want %s", got, want)
		}
	})
}

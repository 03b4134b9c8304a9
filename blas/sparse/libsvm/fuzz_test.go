package libsvm

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/ballast/ballast/blas/sparse"
)

// FuzzRead checks that any input is either refused with a line number or survives a round trip,
// and that the sizes of the reads make no difference.
func FuzzRead(f *testing.F) {
	for _, text := range spellings {
		f.Add(text, false)
	}
	for line := range badLines {
		f.Add(line, true)
	}
	f.Fuzz(func(t *testing.T, text string, zeroBased bool) {
		var options []Option
		if zeroBased {
			options = append(options, ZeroBased())
		}
		x, labels, err := Read[float64](strings.NewReader(text), options...)
		want := describe(x, labels, err)
		if got := describe(Read[float64](iotest.OneByteReader(strings.NewReader(text)), options...)); got != want {
			t.Fatalf("byte by byte: got %s, want %s", got, want)
		}
		if err != nil {
			fault, ok := errors.AsType[*ParseError](err)
			if !ok || fault.Line < 1 || fault.Line > 1+strings.Count(text, "\n")+strings.Count(text, "\r") || x != nil || labels != nil {
				t.Fatalf("got %v, %v, %v; want only a ParseError within the input", x, labels, err)
			}
			return
		}
		if got := describe(Read[float64](strings.NewReader(format(x, labels)))); got != want {
			t.Fatalf("after a round trip: got %s, want %s", got, want)
		}
	})
}

func format(x *sparse.CSR[float64], labels []float64) string {
	var text []byte
	rowPtr, colIdx, values := x.Raw()
	for i, label := range labels {
		text = fmt.Append(text, label)
		for k := rowPtr[i]; k < rowPtr[i+1]; k++ {
			text = fmt.Appendf(text, " %d:%v", colIdx[k]+1, values[k])
		}
		text = append(text, '\n')
	}
	return string(text)
}

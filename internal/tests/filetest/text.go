// Package filetest has what the tests of the file formats share.
package filetest

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"unicode/utf16"

	"github.com/ballast/ballast/internal/pool"
)

// PieceSizes are sizes of a parser's piece that put a boundary at every place in a short text, and then at none.
var PieceSizes = []int{1, 2, 3, 4, 5, 6, 7, 8, 11, 16, 23, 37, 1 << 20}

// Savings returns a text whose lines end in LF in the other forms that editors and archivers give it.
func Savings(text string) map[string]string {
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	return map[string]string{
		"clean":            text,
		"CRLF":             windows,
		"CR":               strings.ReplaceAll(text, "\n", "\r"),
		"tabs":             strings.ReplaceAll(text, " ", "\t"),
		"padding":          "\n \t\n  " + strings.ReplaceAll(text, "\n", " \n\r\n\t  "),
		"no last newline":  strings.TrimSuffix(text, "\n"),
		"UTF-8 mark":       "\ufeff" + text,
		"UTF-16LE":         UTF16("\ufeff"+windows, binary.LittleEndian),
		"UTF-16BE":         UTF16("\ufeff"+text, binary.BigEndian),
		"gzip":             Gzip(text),
		"two gzip members": Gzip(text[:len(text)/2]) + Gzip(text[len(text)/2:]),
		"gzip of UTF-16":   Gzip(UTF16("\ufeff"+windows, binary.LittleEndian)),
	}
}

// UTF16 encodes text, and adds no byte-order mark.
func UTF16(text string, order binary.AppendByteOrder) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

// Gzip compresses text.
func Gzip(text string) string {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, err := io.WriteString(w, text)
	if err := errors.Join(err, w.Close()); err != nil {
		panic(err)
	}
	return compressed.String()
}

// Repeat returns a reader of text over and over, without end.
func Repeat(text string) io.Reader { return &repeater{text: text} }

type repeater struct {
	text string
	at   int
}

func (r *repeater) Read(p []byte) (int, error) {
	n := copy(p, r.text[r.at:])
	r.at = (r.at + n) % len(r.text)
	return n, nil
}

// ErrFull is the error of a [FullDisk].
var ErrFull = errors.New("no space left")

// FullDisk is a writer that always fails.
type FullDisk struct{}

// Write returns [ErrFull].
func (FullDisk) Write([]byte) (int, error) { return 0, ErrFull }

// EachThreadCount calls f with several thread counts set in turn.
func EachThreadCount(f func(threads int)) {
	defer pool.SetThreads(0)
	for _, threads := range []int{1, 2, 5} {
		pool.SetThreads(threads)
		f(threads)
	}
}

// Check ends the test if there is an error.
func Check(t Failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Failer is a testing.TB or a rapid.T.
type Failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

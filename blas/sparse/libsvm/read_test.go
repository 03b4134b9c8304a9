package libsvm

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
)

const (
	clean     = "1 1:0.5 3:100000\n-1\n2.5 2:-3 4:0\n"
	cleanRead = "3×4 [0 2 2 4] [0 2 1 3] [0.5 100000 -3 0] [1 -1 2.5]"
)

// describe prints all that Read returned, with enough digits to tell any two numbers apart.
func describe[T blas.Float](x *sparse.CSR[T], labels []T, err error) string {
	if err != nil {
		return err.Error()
	}
	rows, cols := x.Dims()
	rowPtr, colIdx, values := x.Raw()
	return fmt.Sprintf("%d×%d %v %v %v %v", rows, cols, rowPtr, colIdx, values, labels)
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

var spellings = map[string]string{
	"clean":           clean,
	"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
	"CR":              strings.ReplaceAll("# title\n"+clean, "\n", "\r"),
	"tabs":            strings.ReplaceAll(clean, " ", "\t"),
	"padding":         "\n \t\n" + strings.ReplaceAll(clean, "\n", " \n\n\t  "),
	"no last newline": strings.TrimSuffix(clean, "\n"),
	"comments":        "# 9 9:9\n1 1:0.5 3:100000 # 5:5\n  # caf\xe9\n-1#\n2.5 2:-3 4:0#é",
	"qid":             "1 qid:18446744073709551615 1:0.5 3:100000\n-1 qid:-3\n2.5 qid:0 2:-3 4:0\n",
	"unsorted":        "1 3:100000 1:0.5\n-1\n2.5 4:0 2:-3\n",
	"number forms":    "+1 01:.5 +3:1E5\n-1.\n25e-1 2:-3.0000000000000000000000001 4:1e-999\n",
	"UTF-8 mark":      "\ufeff" + clean,
	"UTF-16LE":        inUTF16("\ufeff"+strings.ReplaceAll(clean, "\n", "\r\n"), binary.LittleEndian),
	"UTF-16BE":        inUTF16("\ufeff"+clean, binary.BigEndian),
}

func TestSpellingsGiveOneMatrix(t *testing.T) {
	for name, text := range spellings {
		for _, got := range []string{
			describe(Read[float64](strings.NewReader(text))),
			describe(Read[float32](iotest.OneByteReader(strings.NewReader(text)))),
			describe(Read[float64](iotest.DataErrReader(strings.NewReader(text)))),
		} {
			if got != cleanRead {
				t.Errorf("%s: got %s, want %s", name, got, cleanRead)
			}
		}
	}
}

func TestShapes(t *testing.T) {
	for _, test := range []struct {
		text, want string
		options    []Option
	}{
		{"", "0×0 [0] [] [] []", nil},
		{"# nothing\n\n", "0×0 [0] [] [] []", nil},
		{"7", "1×0 [0 0] [] [] [7]", nil},
		{"7 2147483647:1", "1×2147483647 [0 1] [2147483646] [1] [7]", nil},
		{"7 2:1 0:3", "1×3 [0 2] [0 2] [3 1] [7]", []Option{ZeroBased()}},
		{"7 2:1", "1×3 [0 1] [2] [1] [7]", []Option{ZeroBased()}},
		{"7 2147483646:1", "1×2147483647 [0 1] [2147483646] [1] [7]", []Option{ZeroBased()}},
	} {
		if got := describe(Read[float64](strings.NewReader(test.text), test.options...)); got != test.want {
			t.Errorf("%q: got %s, want %s", test.text, got, test.want)
		}
	}
}

var badLines = map[string]string{
	"1 1:0,5":                    `feature "1:0,5": contains a comma`,
	"1,2 1:5":                    `label "1,2": contains a comma`,
	"1 2:1 2:1":                  "index 2 appears more than once",
	"1 5:1 2:1 5:3":              "index 5 appears more than once",
	"1 1:2 3":                    `feature "3": not of the form index:value`,
	"1 1:2 3:":                   "no value",
	"1 1: 2":                     "no value",
	"1 1:2e":                     "not a number",
	"1 1:2:3":                    "not a number",
	"1 1:NaN":                    "not a finite number",
	"1 1:-Inf":                   "not a finite number",
	"nan 1:1":                    "not a finite number",
	"1 1:1e309":                  "too large for float64",
	"1:2 3:4":                    "starts with its label",
	"cat 1:2":                    `label "cat": not a number`,
	"1 0:2":                      "ZeroBased",
	"1 :2":                       "not an integer from 1 to 2147483647",
	"1 -1:2":                     "not an integer from 1",
	"1 1.0:2":                    "not an integer from 1",
	"1 2147483648:2":             "not an integer from 1",
	"1 18446744073709551617:2":   "not an integer from 1",
	"1 qid:":                     "64-bit integer",
	"1 qid:18446744073709551616": "64-bit integer",
	"1 1:2 qid:3":                "directly after the label",
	strings.Repeat("x", 41):      `label "` + strings.Repeat("x", 40) + `"...: not a number`,
}

func wantError[T blas.Float](t *testing.T, r io.Reader, line int, cause string, options ...Option) error {
	t.Helper()
	x, labels, err := Read[T](r, options...)
	fault, ok := errors.AsType[*ParseError](err)
	if x != nil || labels != nil || !ok {
		t.Fatalf("got %v, %v, %v; want only a ParseError", x, labels, err)
	}
	if fault.Line != line || !strings.Contains(err.Error(), fmt.Sprintf("line %d:", line)) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %q, want line %d and %q", err, line, cause)
	}
	return err
}

func TestBadLines(t *testing.T) {
	for line, cause := range badLines {
		t.Run(line, func(t *testing.T) {
			for _, end := range []string{"\n", "\r\n", "\r"} {
				text := strings.Join([]string{"# title", "1 1:1", "", line}, end)
				_ = wantError[float64](t, strings.NewReader(text+end+clean), 4, cause)
				_ = wantError[float64](t, iotest.OneByteReader(strings.NewReader(text)), 4, cause)
			}
		})
	}
}

func TestBadInput(t *testing.T) {
	marked := inUTF16("\ufeff1 1:25", binary.LittleEndian)
	_ = wantError[float64](t, strings.NewReader(marked[:len(marked)-1]), 1, "not a number")
	_ = wantError[float64](t, strings.NewReader(inUTF16(clean, binary.LittleEndian)), 1, `\x00`)
	_ = wantError[float32](t, strings.NewReader("1 1:1e39"), 1, "too large for float32")
	_ = wantError[float64](t, strings.NewReader("1 2147483647:1"), 1, "from 0 to 2147483646", ZeroBased())
	_ = wantError[float64](t, strings.NewReader("1 0:1 0:2"), 1, "index 0 appears", ZeroBased())
}

func TestErrorsKeepTheirCause(t *testing.T) {
	if err := wantError[float64](t, strings.NewReader("1 0:1"), 1, "ZeroBased"); !errors.Is(err, ErrZeroIndex) {
		t.Errorf("%v is not ErrZeroIndex", err)
	}
	broken := errors.New("cable unplugged")
	for _, lastLine := range []string{"", "1 2:", "1 2:3"} {
		r := io.MultiReader(strings.NewReader(clean+lastLine), iotest.ErrReader(broken))
		if err := wantError[float64](t, r, 4, "unplugged"); !errors.Is(err, broken) {
			t.Errorf("%v is not the reader's error", err)
		}
	}
	shortLines := func(c *config) { c.maxLineBytes = 100 }
	r := strings.NewReader(clean + "1" + strings.Repeat(" ", 200))
	if err := wantError[float64](t, r, 4, "within 100 bytes", shortLines); !errors.Is(err, bufio.ErrTooLong) {
		t.Errorf("%v is not ErrTooLong", err)
	}
}

func TestFloat32IsRoundedOnce(t *testing.T) {
	// Just above 1 + 2⁻²⁴. In float64 it is that tie exactly, which would then round down to 1.
	_, labels, err := Read[float32](strings.NewReader("1.00000005960464477539062501"))
	if err != nil || labels[0] != math.Nextafter32(1, 2) {
		t.Errorf("got %v, %v; want the float32 after 1", labels, err)
	}
}

func TestLongLine(t *testing.T) {
	const features = 300_000
	text := []byte("1")
	for index := features; index > 0; index-- {
		text = fmt.Appendf(text, " %d:%d", index, index)
	}
	x, labels, err := Read[float64](strings.NewReader(string(text) + "\n2"))
	if err != nil {
		t.Fatal(err)
	}
	_, colIdx, values := x.Raw()
	if len(labels) != 2 || len(values) != features {
		t.Fatalf("got %d rows and %d entries", len(labels), len(values))
	}
	for k := range values {
		if colIdx[k] != int32(k) || values[k] != float64(k+1) {
			t.Fatalf("entry %d is %v in column %d", k, values[k], colIdx[k])
		}
	}
}

func TestReadFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "train.svm")
	if _, _, err := ReadFile[float64](path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	if err := os.WriteFile(path, []byte("1 0:2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, _, err := ReadFile[float64](path); !errors.Is(err, ErrZeroIndex) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v, want ErrZeroIndex and the path", err)
	}
	if got, want := describe(ReadFile[float64](path, ZeroBased())), "1×1 [0 1] [0] [2] [1]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func BenchmarkRead(b *testing.B) {
	text := strings.Repeat("+1 3:0.708333 20:1 31:-0.320755 405:-0.105023 612:-1 777:1 980:-0.419847\n", 100_000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, _, err := Read[float64](strings.NewReader(text)); err != nil {
			b.Fatal(err)
		}
	}
}

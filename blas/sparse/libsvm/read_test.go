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

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/tests/filetest"
)

const (
	clean     = "1 1:0.5 3:100000\n-1\n2.5 2:-3 4:0\n"
	cleanRead = "3×4 [0 2 2 4] [0 2 1 3] [0.5 100000 -3 0] [1 -1 2.5]"
)

// describe prints all that Read returned, with enough digits to tell any two numbers apart.
func describe[T blas.Float](data *Dataset[T], err error) string {
	if err != nil {
		return err.Error()
	}
	text := fmt.Sprint(filetest.Describe(data.X), " ", data.Labels)
	if data.QueryIDs != nil {
		text += fmt.Sprint(" qid ", data.QueryIDs)
	}
	if data.Dropped != 0 {
		text += fmt.Sprint(" dropped ", data.Dropped)
	}
	return text
}

func inPieces(size int) Option { return func(c *config) { c.text.PieceBytes = size } }

func spellings() map[string]string {
	texts := filetest.Savings(clean)
	texts["comments"] = "# 9 9:9\n1 1:0.5 3:100000 # 5:5\n  # caf\xe9\n-1#\n2.5 2:-3 4:0#é"
	texts["unsorted"] = "1 3:100000 1:0.5\n-1\n2.5 4:0 2:-3\n"
	texts["number forms"] = "+1 01:.5 +3:1E5\n-1.\n25e-1 2:-3.0000000000000000000000001 4:1e-999\n"
	return texts
}

func TestSpellingsGiveOneMatrix(t *testing.T) {
	for name, text := range spellings() {
		for _, size := range filetest.PieceSizes {
			for _, got := range []string{
				describe(Read[float64](strings.NewReader(text), inPieces(size))),
				describe(Read[float32](iotest.OneByteReader(strings.NewReader(text)), inPieces(size))),
				describe(Read[float64](iotest.DataErrReader(strings.NewReader(text)), inPieces(size))),
			} {
				if got != cleanRead {
					t.Errorf("%s in pieces of %d: got %s, want %s", name, size, got, cleanRead)
				}
			}
		}
	}
}

func TestSharedData(t *testing.T) {
	filetest.CheckSharedData(t, "libsvm", func(path string) (*sparse.CSR[float64], error) {
		data, err := ReadFile[float64](path)
		if err != nil {
			return nil, err
		}
		return data.X, nil
	})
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
		{"7 qid:9223372036854775807 1:2\n8 qid:-3", "2×1 [0 1 1] [0] [2] [7 8] qid [9223372036854775807 -3]", nil},
		{"", "0×5 [0] [] [] []", []Option{Columns(5)}},
		{"7 2:1", "1×5 [0 1] [1] [1] [7]", []Option{Columns(5)}},
		{"7 2:1", "1×2 [0 1] [1] [1] [7]", []Option{Columns(2), MaxLineBytes(5)}},
		{"7 2:1", "1×2 [0 1] [1] [1] [7]", []Option{MaxLineBytes(math.MaxInt)}},
		{"7 9:4 2:1 3:5\n8 3:1\n9 1:6", "3×2 [0 1 1 2] [1 0] [1 6] [7 8 9] dropped 3", []Option{Columns(2), DropExtraFeatures()}},
		{"7 0:1", "1×0 [0 0] [] [] [7] dropped 1", []Option{Columns(0), DropExtraFeatures(), ZeroBased()}},
		{"7", "libsvm: the DropExtraFeatures option needs the Columns option", []Option{DropExtraFeatures()}},
		{"7", "libsvm: Columns(-1): the count must be from 0 to 2147483647", []Option{Columns(-1)}},
		{"7", "libsvm: MaxLineBytes(0): the limit must be positive", []Option{MaxLineBytes(0)}},
	} {
		if got := describe(Read[float64](strings.NewReader(test.text), test.options...)); got != test.want {
			t.Errorf("%q: got %s, want %s", test.text, got, test.want)
		}
	}
}

var badLines = map[string]string{
	"1 1:0,5":                   `feature "1:0,5": contains a comma`,
	"1,2 1:5":                   `label "1,2": contains a comma`,
	"1 2:1 2:1":                 "index 2 appears more than once",
	"1 5:1 5:3 x":               "index 5 appears more than once",
	"1 5:1 2:1 5:3":             "index 5 appears more than once",
	"1 1:2 3":                   `feature "3": not of the form index:value`,
	"1 1:2 3:":                  "no value",
	"1 1: 2":                    "no value",
	"1 1:2e":                    "not a number",
	"1 1:2:3":                   "not a number",
	"1 1:NaN":                   "not a finite number",
	"1 1:-Inf":                  "not a finite number",
	"nan 1:1":                   "not a finite number",
	"1 1:1e309":                 "too large for float64",
	"1:2 3:4":                   "starts with its label",
	"cat 1:2":                   `label "cat": not a number`,
	"1 0:2":                     "ZeroBased",
	"1 :2":                      "not an integer from 1 to 2147483647",
	"1 -1:2":                    "not an integer from 1",
	"1 1.0:2":                   "not an integer from 1",
	"1 2147483648:2":            "not an integer from 1",
	"1 18446744073709551617:2":  "not an integer from 1",
	"1 qid:":                    "64-bit integer",
	"1 qid:9223372036854775808": "not a signed 64-bit integer",
	"1 qid:3 1:2":               "a qid, but the rows before have none",
	"1 1:2 qid:3":               "directly after the label",
	strings.Repeat("x", 41):     `label "` + strings.Repeat("x", 40) + `"...: not a number`,
}

func wantError[T blas.Float](t *testing.T, r io.Reader, line int, cause string, options ...Option) error {
	t.Helper()
	data, err := Read[T](r, options...)
	fault, ok := errors.AsType[*ParseError](err)
	if data != nil || !ok {
		t.Fatalf("got %v, %v; want only a ParseError", data, err)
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
				for _, size := range filetest.PieceSizes {
					_ = wantError[float64](t, strings.NewReader(text+end+"a later fault"+end+clean), 4, cause, inPieces(size))
				}
				_ = wantError[float64](t, iotest.OneByteReader(strings.NewReader(text)), 4, cause)
			}
		})
	}
}

func TestBadInput(t *testing.T) {
	marked := filetest.UTF16("\ufeff1 1:25", binary.LittleEndian)
	_ = wantError[float64](t, strings.NewReader(marked[:len(marked)-1]), 1, "not a number")
	_ = wantError[float64](t, strings.NewReader(filetest.UTF16(clean, binary.LittleEndian)), 1, `\x00`)
	_ = wantError[float32](t, strings.NewReader("1 1:1e39"), 1, "too large for float32")
	_ = wantError[float64](t, strings.NewReader("1 2147483647:1"), 1, "from 0 to 2147483646", ZeroBased())
	_ = wantError[float64](t, strings.NewReader("1 0:1 0:2"), 1, "index 0 appears", ZeroBased())
	_ = wantError[float64](t, strings.NewReader(clean), 3, "index 4 is beyond the 3 columns given: the DropExtraFeatures", Columns(3))
	_ = wantError[float64](t, strings.NewReader("1 5:1 5:2"), 1, "index 5 appears", Columns(3), DropExtraFeatures())
	for _, size := range filetest.PieceSizes {
		_ = wantError[float64](t, strings.NewReader("#\n1 qid:1\n\n2 1:1\n3 x\n4 qid:2\n"), 4, "no qid, but the rows before", inPieces(size))
	}
	compressed := filetest.Gzip(clean)
	for length := 1; length < len(compressed); length++ {
		if data, err := Read[float64](strings.NewReader(compressed[:length])); data != nil || err == nil {
			t.Errorf("%d bytes of gzip gave %s", length, describe(data, err))
		}
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	const rows = 40_000
	var text []byte
	for i := range rows {
		text = fmt.Appendf(text, "%d qid:%d %d:0.25 %d:%d\r\n", i, i/7, 101+i%50, 1+i%100, i)
	}
	good := string(text)
	want := describe(Read[float64](strings.NewReader(good), inPieces(1<<20)))
	filetest.EachThreadCount(func(threads int) {
		var got string
		helped := pool.Helped(func() { got = describe(Read[float64](strings.NewReader(good), inPieces(20_000))) })
		if threads > 1 && !helped {
			t.Errorf("%d threads: no helper took part", threads)
		}
		if got != want || !strings.HasPrefix(got, "40000×150 ") {
			t.Errorf("%d threads give another result: %.100s", threads, got)
		}
		bad := good + strings.Repeat("1 1:1\n", 9000) + strings.Repeat("x\n", 90_000)
		_ = wantError[float64](t, strings.NewReader(bad), rows+1, "no qid", inPieces(20_000))
	})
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
	r := strings.NewReader(clean + "1" + strings.Repeat(" ", 200))
	if err := wantError[float64](t, r, 4, "within 100 bytes", MaxLineBytes(100)); !errors.Is(err, bufio.ErrTooLong) {
		t.Errorf("%v is not ErrTooLong", err)
	}
}

func TestFloat32IsRoundedOnce(t *testing.T) {
	// Just above 1 + 2⁻²⁴. In float64 it is that tie exactly, which would then round down to 1.
	data, err := Read[float32](strings.NewReader("1.00000005960464477539062501"))
	if err != nil || data.Labels[0] != math.Nextafter32(1, 2) {
		t.Errorf("got %v, %v; want the float32 after 1", data, err)
	}
}

func TestLongLine(t *testing.T) {
	const features = 300_000
	text := []byte("1")
	for index := features; index > 0; index-- {
		text = fmt.Appendf(text, " %d:%d", index, index)
	}
	data, err := Read[float64](strings.NewReader(string(text) + "\n2"))
	if err != nil {
		t.Fatal(err)
	}
	_, colIdx, values := data.X.Raw()
	if len(data.Labels) != 2 || len(values) != features {
		t.Fatalf("got %d rows and %d entries", len(data.Labels), len(values))
	}
	for k := range values {
		if colIdx[k] != int32(k) || values[k] != float64(k+1) {
			t.Fatalf("entry %d is %v in column %d", k, values[k], colIdx[k])
		}
	}
}

func TestReadFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "train.svm")
	if _, err := ReadFile[float64](path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	if err := os.WriteFile(path, []byte("1 0:2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile[float64](path); !errors.Is(err, ErrZeroIndex) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v, want ErrZeroIndex and the path", err)
	}
	if got, want := describe(ReadFile[float64](path, ZeroBased())), "1×1 [0 1] [0] [2] [1]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNilOption(t *testing.T) {
	_, err := Read[float64](strings.NewReader(""), MaxLineBytes(9), nil)
	if want := "libsvm: option 2 of 2 is nil"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

package mtx

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/tests/filetest"
)

const (
	banner     = "%%MatrixMarket matrix "
	coordinate = banner + "coordinate real general\n"
	clean      = coordinate + "% a comment\n3 4 4\n1 1 0.5\n1 3 100000\n3 2 -3\n3 4 0\n"
	cleanRead  = "3×4 [0 2 2 4] [0 2 1 3] [0.5 100000 -3 0]"
)

func describe[T blas.Float](m *sparse.CSR[T], err error) string {
	if err != nil {
		return err.Error()
	}
	return filetest.Describe(m)
}

func describeDense[T blas.Float](m blas.Matrix[T], err error) string {
	if err != nil {
		return err.Error()
	}
	rows := make([][]T, m.Rows)
	for i := range rows {
		rows[i] = m.Row(i)
	}
	return fmt.Sprintf("%d×%d %v", m.Rows, m.Cols, rows)
}

func inPieces(size int) Option { return func(c *config) { c.text.PieceBytes = size } }

func spellings() map[string]string {
	texts := filetest.Savings(clean)
	texts["upper case"] = strings.ToUpper(clean)
	texts["lower case"] = strings.ToLower(clean)
	texts["one percent sign"] = clean[1:]
	texts["comments"] = coordinate + "%\n\n  % caf\xe9\n3 4 4 % sizes\n1 1 0.5%\n% 2 2 2\n1 3 100000 % é\n3 2 -3\n3 4 0\n%end"
	texts["unsorted and repeated"] = coordinate + "3 4 6\n3 4 1\n1 3 100000\n3 2 -3\n1 1 0.25\n3 4 -1\n1 1 0.25\n"
	texts["number forms"] = coordinate + "+3 04 4\n+1 01 +.5\n1 3 1E5\n3 2 -3.0000000000000000000000001\n3 4 1e-999\n"
	return texts
}

func TestSpellingsGiveOneMatrix(t *testing.T) {
	for name, text := range spellings() {
		for _, size := range filetest.PieceSizes {
			for _, got := range []string{
				describe(Read[float64](strings.NewReader(text), inPieces(size))),
				describe(Read[float32](iotest.OneByteReader(strings.NewReader(text)), inPieces(size))),
			} {
				if got != cleanRead {
					t.Errorf("%s in pieces of %d: got %s, want %s", name, size, got, cleanRead)
				}
			}
		}
	}
}

func TestSharedData(t *testing.T) {
	filetest.CheckSharedData(t, "mtx", func(path string) (*sparse.CSR[float64], error) { return ReadFile[float64](path) })
	filetest.CheckSharedData(t, "mtx", func(path string) (*sparse.CSR[float64], error) {
		dense, err := ReadDenseFile[float64](path)
		filetest.Check(t, err)
		builder := sparse.NewBuilder[float64](dense.Rows, dense.Cols)
		for i := range dense.Rows {
			for j, v := range dense.Row(i) {
				builder.Add(i, j, v)
			}
		}
		return builder.Build()
	})
}

// forms are files without the start of their banners, and what they hold.
var forms = []struct{ text, dense, stored string }{
	{"coordinate real general\n0 0 0", "0×0 []", "[]"},
	{"coordinate real general\n2 0 0", "2×0 [[] []]", "[]"},
	{"coordinate double general\n1 2 1\n1 2 -0", "1×2 [[0 -0]]", "[-0]"},
	{"coordinate real general\n1 1 3\n1 1 1\n1 1 1e30\n1 1 -1e30", "1×1 [[0]]", "[0]"},
	{"coordinate real general\n1 1 3\n1 1 1e30\n1 1 -1e30\n1 1 1", "1×1 [[1]]", "[1]"},
	{"coordinate integer general\n1 3 3\n1 1 -7\n1 2 1E5\n1 3 +2.0", "1×3 [[-7 100000 2]]", "[-7 100000 2]"},
	{"coordinate unsigned-integer general\n1 1 1\n1 1 7", "1×1 [[7]]", "[7]"},
	{"coordinate pattern general\n2 2 3\n2 1\n1 2\n2 1", "2×2 [[0 1] [2 0]]", "[1 2]"},
	{"coordinate pattern symmetric\n2 2 2\n1 1\n2 1", "2×2 [[1 1] [1 0]]", "[1 1 1]"},
	{"coordinate real symmetric\n2 2 2\n2 2 5\n2 1 3", "2×2 [[0 3] [3 5]]", "[3 3 5]"},
	{"coordinate real symmetric\n2 2 2\n2 2 5\n1 2 3", "2×2 [[0 3] [3 5]]", "[3 3 5]"},
	{"coordinate real skew-symmetric\n2 2 2\n2 1 3\n1 1 0", "2×2 [[0 -3] [3 0]]", "[0 -3 3]"},
	{"coordinate integer skew-symmetric\n2 2 1\n1 2 3", "2×2 [[0 3] [-3 0]]", "[3 -3]"},
	{"array real general\n0 3", "0×3 []", "[]"},
	{"array real general\n2 3\n1\n2\n0\n4\n5\n6", "2×3 [[1 0 5] [2 4 6]]", "[1 5 2 4 6]"},
	{"array integer symmetric\n3 3\n1\n2\n3\n4\n5\n6", "3×3 [[1 2 3] [2 4 5] [3 5 6]]", "[1 2 3 2 4 5 3 5 6]"},
	{"array real skew-symmetric\n1 1", "1×1 [[0]]", "[]"},
	{"array real skew-symmetric\n3 3\n1\n2\n3", "3×3 [[0 -1 -2] [1 0 -3] [2 3 0]]", "[-1 -2 1 -3 2 3]"},
	{"array real general\n1 5\nInfinity\n-inf\nNaN\n-nan\n-nan(ind)", "1×5 [[+Inf -Inf NaN NaN NaN]]", "[+Inf -Inf NaN NaN NaN]"},
}

func TestForms(t *testing.T) {
	for _, form := range forms {
		for _, size := range filetest.PieceSizes {
			if got := describeDense(ReadDense[float32](strings.NewReader(banner+form.text), inPieces(size))); got != form.dense {
				t.Errorf("%q: got %s, want %s", form.text, got, form.dense)
			}
			if got := describe(Read[float64](strings.NewReader(banner+form.text), inPieces(size))); !strings.HasSuffix(got, form.stored) {
				t.Errorf("%q: got %s, want the values %s", form.text, got, form.stored)
			}
		}
	}
}

const (
	third  = coordinate + "2 3 3\n1 1 1\n\n" // so that the fault is on line 5
	whole  = banner + "coordinate integer general\n1 1 1\n1 1 "
	halved = banner + "coordinate real symmetric\n3 3 4\n"
)

var faults = []struct {
	text  string
	line  int
	cause string
}{
	{"", 1, "ends before its %%MatrixMarket banner"},
	{"\n3 3 1\n1 1 1\n", 2, `starts with "3", not with %%MatrixMarket`},
	{banner + "coordinate real\n", 1, "five words"},
	{banner + "coordinate real general symmetric\n", 1, "five words"},
	{"%%MatrixMarket vector array real general\n", 1, `object "vector"`},
	{banner + "sparse real general\n", 1, `format "sparse"`},
	{banner + "array text general\n", 1, `field "text"`},
	{banner + "array real upper\n", 1, `symmetry "upper"`},
	{banner + "array pattern general\n", 1, "a pattern has no values"},
	{banner + "coordinate pattern skew-symmetric\n", 1, "a pattern has no values"},
	{coordinate + "% only this\n", 2, "ends before its size line"},
	{coordinate + "3 3\n", 2, "three numbers"},
	{banner + "array real general\n3 3 9\n", 2, "two numbers"},
	{coordinate + "3 -3 1\n", 2, `size "-3": not a whole number`},
	{coordinate + "3 3 1,000\n", 2, `size "1,000"`},
	{banner + "array real symmetric\n2 3\n", 2, "is square"},
	{third + "1 2 0,5\n1 2 x\n", 5, `value "0,5": contains a comma`},
	{third + "1,2,0.5\n", 5, "contains a comma"},
	{third + "1 2 1.5e\n", 5, `value "1.5e": not a number`},
	{third + "1 2 1.0D+02\n", 5, "not a number"},
	{third + "1 2 --nan\n", 5, "not a number"},
	{third + "1 2 1\x00\n", 5, `value "1\x00"`},
	{third + "1 2 1e309\n", 5, "too large for float64"},
	{third + "0 1 1\n", 5, `row "0": not an integer from 1 to 2`},
	{third + "3 1 1\n", 5, `row "3": not an integer from 1 to 2`},
	{third + "1 4 1\n", 5, `column "4": not an integer from 1 to 3`},
	{third + "1 4294967297 1\n", 5, "not an integer from 1 to 3"},
	{third + "1.5 1 1\n", 5, `row "1.5"`},
	{third + "1", 5, "ends before the column"},
	{third + "1 2\n3\n", 5, "ends before the value"},
	{third + "1 2 3 4\n", 5, `extra field "4"`},
	{third + "1 2 3\n", 5, "ends after 2 of its 3 entries"},
	{third + "1 2 3\n2 2 4\n%\n2 3 5\n2 3 x\n", 8, "more entries than the 3"},
	{coordinate + "1 1 0\n1 1 1\n", 3, "more entries than the 0"},
	{banner + "coordinate pattern general\n1 1 1\n1 1 1\n", 3, "only a row and a column"},
	{banner + "array real general\n2 2\n1 2\n3 4\n", 3, "one value a line"},
	{banner + "array real general\n2 2\n1\n2\n3\n", 5, "ends after 3 of its 4 entries"},
	{banner + "array real symmetric\n2 2\n1\n2\n2\n3\n", 6, "more entries than the 3"},
	{halved + "2 1 5\n2 2 1\n1 2 5\n1 3 x\n", 5, "entry (1, 2) is across the diagonal"},
	{halved + "1 1 1\n1 3 5\n3 3 1\n2 1 5\n", 6, "entry (2, 1) is across the diagonal"},
	{banner + "coordinate real skew-symmetric\n2 2 1\n2 2 7\n", 3, "only zeros on its diagonal"},
	{whole + "1.5", 3, "not an integer, though the banner says integer"},
	{whole + "inf", 3, "not an integer"},
	{whole + "nan", 3, "not an integer"},
	{whole + "-9007199254740993", 3, "too large an integer to be exact in float64"},
	{whole + "1234567890123456789012345", 3, "too large an integer"},
}

// wantError checks that Read and ReadDense both refuse a text, and returns the error.
func wantError[T blas.Float](t *testing.T, text string, line int, cause string, options ...Option) error {
	t.Helper()
	m, err := Read[T](strings.NewReader(text), options...)
	dense, denseErr := ReadDense[T](strings.NewReader(text), options...)
	for _, err := range []error{err, denseErr} {
		fault, ok := errors.AsType[*ParseError](err)
		if m != nil || dense.Data != nil || !ok || fault.Line != line ||
			!strings.Contains(err.Error(), fmt.Sprintf("line %d:", line)) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.200q: got %v; want only a ParseError with line %d and %q", text, err, line, cause)
		}
	}
	return err
}

func TestFaults(t *testing.T) {
	for _, fault := range faults {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			for _, size := range filetest.PieceSizes {
				_ = wantError[float64](t, strings.ReplaceAll(fault.text, "\n", end), fault.line, fault.cause, inPieces(size))
			}
		}
	}
	_ = wantError[float32](t, whole+"16777217", 3, "exact in float32")
	_ = wantError[float32](t, third+"1 1 1e39", 5, "too large for float32")
	if got, want := describe(Read[float64](strings.NewReader(whole+"9007199254740991"))), "[9.007199254740991e+15]"; !strings.HasSuffix(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestErrorsKeepTheirCause(t *testing.T) {
	compressed := filetest.Gzip(clean)
	for _, test := range []struct {
		text    string
		line    int
		want    error
		options []Option
	}{
		{banner + "coordinate Complex general\n1 1 1\n1 1 2 3\n", 1, ErrComplex, nil},
		{banner + "array complex hermitian\n1 1\n1 0\n", 1, ErrComplex, nil},
		{strings.TrimSuffix(clean, "3 4 0\n"), 6, io.ErrUnexpectedEOF, nil},
		{compressed[:len(compressed)-1], 8, io.ErrUnexpectedEOF, nil},
		{clean, 1, bufio.ErrTooLong, []Option{MaxLineBytes(20)}},
		{clean + strings.Repeat("%", 101), 8, bufio.ErrTooLong, []Option{MaxLineBytes(100)}},
		{clean, 3, ErrTooLarge, []Option{MaxEntries(3)}},
	} {
		if err := wantError[float64](t, test.text, test.line, test.want.Error(), test.options...); !errors.Is(err, test.want) {
			t.Errorf("%v is not %v", err, test.want)
		}
	}
}

func TestHeadersAreNotTakenAtTheirWord(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for text, cause := range map[string]string{
		coordinate + "2000000000 1 0":                        "the MaxEmptyBytes option allows 268435456",
		coordinate + "1 1 99999999999999":                    "the MaxEntries option allows 8589934592",
		coordinate + "1 1 99999999999999999999999":           "too large",
		coordinate + "1 2147483648 0":                        "a dimension is at most 2147483647",
		coordinate + "200000000 1 200000000":                 "ends after 0 of its 200000000 entries",
		banner + "array real general\n2147483647 2147483647": "MaxEntries",
		banner + "array real skew-symmetric\n10000 10000":    "ends after 0 of its 49995000 entries",
	} {
		_ = wantError[float64](t, text, 2, cause)
	}
	wide := coordinate + "1000 2147483647 1\n1 1 1\n"
	if m, err := Read[float64](strings.NewReader(wide)); err != nil || m.NNZ() != 1 {
		t.Errorf("a wide sparse matrix gave %v", err)
	}
	if _, err := ReadDense[float64](strings.NewReader(wide)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a wide dense matrix gave %v", err)
	}
	if _, err := ReadDense[float32](strings.NewReader(coordinate+"99999999 99999999 0"), MaxEmptyBytes(math.MaxInt64)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("more than the address space gave %v", err)
	}
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 4<<20 {
		t.Errorf("%d bytes were allocated", allocated)
	}
}

func TestLimitsAreAdjustable(t *testing.T) {
	const text = coordinate + "3 1 1\n2 1 5\n"
	for _, test := range []struct {
		option Option
		want   string
	}{
		{MaxEmptyBytes(16), "3×1 [0 0 1 1] [0] [5]"},
		{MaxEmptyBytes(15), "3×1 with 1 entries takes 16 bytes that hold no entry"},
		{MaxEntries(1), "3×1 [0 0 1 1] [0] [5]"},
		{MaxEntries(-1), "neither limit may be negative"},
		{MaxLineBytes(-1), "must be positive"},
	} {
		if got := describe(Read[float64](strings.NewReader(text), test.option)); !strings.Contains(got, test.want) {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestLongLines(t *testing.T) {
	padding := strings.Repeat(" ", 3<<20)
	text := strings.NewReplacer("a comment", padding+"x", "3 2 -3", "3 2"+padding+"-3").Replace(clean)
	if got := describe(Read[float64](strings.NewReader(text))); got != cleanRead {
		t.Errorf("got %s, want %s", got, cleanRead)
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	const entries, n = 40_000, 150
	var data []byte
	builder := sparse.NewBuilder[float64](n, n)
	for k := range entries {
		i, v := k*k%n, 1/float64(k+1)
		j := k % (i + 1)
		data = fmt.Appendf(data, "%d %d %v\r\n", i+1, j+1, v)
		if builder.Add(i, j, v); i != j {
			builder.Add(j, i, v)
		}
	}
	file := func(declared int) string {
		return fmt.Sprintf("%scoordinate real symmetric\n%d %d %d\n%s", banner, n, n, declared, data)
	}
	want := describe(builder.Build())
	filetest.EachThreadCount(func(threads int) {
		var got string
		helped := pool.Helped(func() { got = describe(Read[float64](strings.NewReader(file(entries)), inPieces(20_000))) })
		if threads > 1 && !helped {
			t.Errorf("%d threads: no helper took part", threads)
		}
		if got != want {
			t.Errorf("%d threads give another result: %.100s", threads, got)
		}
		later := strings.Repeat("1 2 3\n", 9000) + strings.Repeat("x\n", 90_000)
		_ = wantError[float64](t, file(entries-5000)+later, entries-4997, "more entries", inPieces(20_000))
		_ = wantError[float64](t, file(9*entries)+later, entries+3, "across the diagonal", inPieces(20_000))
	})
}

func TestReadFileNamesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.mtx")
	if _, err := ReadFile[float64](path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	filetest.Check(t, os.WriteFile(path, []byte(third), 0o600))
	if _, err := ReadDenseFile[float64](path); !errors.Is(err, io.ErrUnexpectedEOF) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v, want ErrUnexpectedEOF and the path", err)
	}
}

func TestHermitianWithoutComplexValuesIsSymmetric(t *testing.T) {
	for text, want := range map[string]string{
		"coordinate integer hermitian\n2 2 1\n2 1 5\n":        "2×2 [[0 5] [5 0]]",
		"coordinate real Hermitian\n2 2 2\n1 1 3\n1 2 -0.5\n": "2×2 [[3 -0.5] [-0.5 0]]",
		"coordinate pattern hermitian\n2 2 1\n2 1\n":          "2×2 [[0 1] [1 0]]",
		"array real hermitian\n2 2\n1\n2\n3\n":                "2×2 [[1 2] [2 3]]",
	} {
		m, err := Read[float64](strings.NewReader(banner + text))
		filetest.Check(t, err)
		for _, got := range []string{describeDense(m.ToDense(), nil), describeDense(ReadDense[float32](strings.NewReader(banner + text)))} {
			if got != want {
				t.Errorf("%q: got %s, want %s", text, got, want)
			}
		}
	}
}

func TestUnreadableContainersAreNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.mtx")
	for name, content := range filetest.Unreadable(t, clean) {
		filetest.Check(t, os.WriteFile(path, []byte(content), 0o600))
		var errs [4]error
		_, errs[0] = Read[float64](iotest.OneByteReader(strings.NewReader(content)))
		_, errs[1] = ReadDense[float64](strings.NewReader(content))
		_, errs[2] = ReadFile[float64](path)
		_, errs[3] = ReadDenseFile[float64](path)
		filetest.WantNamed(t, name, errs[:]...)
	}
}

func TestNilOption(t *testing.T) {
	_, err := Read[float64](strings.NewReader(""), MaxLineBytes(9), nil)
	if want := "mtx: option 2 of 2 is nil"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

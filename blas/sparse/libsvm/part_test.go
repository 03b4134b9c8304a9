package libsvm

import (
	"bufio"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/internal/tests/filetest"
)

func printed(rows iter.Seq2[Row[float64], error]) (lines []string, _ error) {
	for row, err := range rows {
		if err != nil {
			return lines, err
		}
		lines = append(lines, fmt.Sprint(row))
	}
	return lines, nil
}

// inParts returns the rows of all parts up to the first fault.
func inParts(path string, parts int, options ...Option) (all []string, _ error) {
	for part := range parts {
		lines, err := printed(PartRows[float64](path, part, parts, options...))
		if all = append(all, lines...); err != nil {
			return all, err
		}
	}
	return all, nil
}

// With as many parts as bytes, a bound falls at every place.
func TestPartsMakeUpTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "train")
	for _, text := range []string{
		"", "1 1:2 30:4\n# a comment\n2\n\n3 2:1.5\n4 1:1\n",
		"1 1:1\n\n2 1:1\n3 1:1,5\n4 1:1\n", "1 1:1\n\ufeff2 1:1\n", "1 1:1\nBZh\n", "1 1:1\n2 1:1" + strings.Repeat("0", 40) + "\n3\n",
	} {
		for name, saved := range filetest.Savings(text) {
			filetest.Check(t, os.WriteFile(path, []byte(saved), 0o600))
			want, wantErr := printed(FileRows[float64](path, MaxLineBytes(20)))
			for _, parts := range []int{2, 3, 5, len(saved) + 3} {
				got, err := inParts(path, parts, MaxLineBytes(20))
				if strings.Contains(name, "gzip") || strings.Contains(name, "UTF-16") {
					slices.Sort(got)
				}
				if fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && !slices.Equal(got, want) {
					t.Errorf("%s of %q in %d parts: got %q and %v, want %q and %v", name, text, parts, got, err, want, wantErr)
				}
			}
		}
	}
}

func TestAPartDoesNotParseTheOthers(t *testing.T) {
	path, good := filepath.Join(t.TempDir(), "train"), strings.Repeat("1 1:1\r\n", 30_000)
	filetest.Check(t, os.WriteFile(path, []byte(good+strings.Repeat("x", len(good)-2)+"\r\n"+good), 0o600))
	for part, wantErr := range []error{nil, bufio.ErrTooLong, nil} {
		count, err := countRows(PartRows[float64](path, part, 3, MaxLineBytes(100)))
		if !errors.Is(err, wantErr) || err == nil && count != 30_000 || err != nil && !strings.Contains(err.Error(), "line 30001:") {
			t.Errorf("part %d has %d rows, and %v", part, count, err)
		}
	}
}

func TestBadParts(t *testing.T) {
	for _, test := range []struct {
		part, parts int
		want        string
	}{{2, 2, "no part 2 of 2"}, {-1, 2, "no part -1"}, {0, 0, "no part 0 of 0"}, {0, 2, "only a regular file"}} {
		if _, err := countRows(PartRows[float64](t.TempDir(), test.part, test.parts)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}

func TestUnreadableContainersAreNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.svm")
	for name, content := range filetest.Unreadable(t, "1 1:2\n0 2:3\n") {
		filetest.Check(t, os.WriteFile(path, []byte(content), 0o600))
		var errs [6]error
		_, errs[0] = Read[float64](strings.NewReader(content))
		_, errs[1] = ReadFile[float64](path)
		_, errs[2] = printed(Rows[float64](strings.NewReader(content)))
		_, errs[3] = printed(FileRows[float64](path))
		_, errs[4] = printed(PartRows[float64](path, 0, 2))
		_, errs[5] = printed(PartRows[float64](path, 1, 2))
		filetest.WantNamed(t, name, errs[:]...)
	}
}

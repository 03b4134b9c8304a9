package libsvm

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/internal/tests/filetest"
)

func countRows(rows iter.Seq2[Row[float64], error]) (count int, _ error) {
	for _, err := range rows {
		if err != nil {
			return count, err
		}
		count++
	}
	return count, nil
}

func TestRowsYieldAllBeforeTheFault(t *testing.T) {
	const text = "1 qid:5 9:1 2:3 1:4\n\n2 qid:6\n3 qid:7 2:8\n4 qid:8 1:1 x\n5 qid:9\n"
	want := []string{
		"{1 5 true {[0 1] [4 3]} 1} <nil>",
		"{2 6 true {[] []} 0} <nil>",
		"{3 7 true {[1] [8]} 0} <nil>",
		`{0 0 false {[] []} 0} libsvm: line 5: feature "x": not of the form index:value`,
	}
	for _, size := range filetest.PieceSizes {
		var got []string
		for row, err := range Rows[float32](strings.NewReader(text), Columns(2), DropExtraFeatures(), inPieces(size)) {
			got = append(got, fmt.Sprint(row, " ", err))
			_ = append(row.Features.Values, 99) // must not reach the next row
		}
		if !slices.Equal(got, want) {
			t.Errorf("pieces of %d: got %q, want %q", size, got, want)
		}
	}
}

func TestRowsHoldNothingOfEarlierRows(t *testing.T) {
	const early, late = 100_000, 300_000
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	count, before := 0, int64(0)
	for _, err := range Rows[float64](filetest.Repeat("1 1:2 3:4\n"), inPieces(512)) {
		filetest.Check(t, err)
		switch count++; count {
		case early:
			before = heap()
		case late:
			if growth := heap() - before; growth > late-early {
				t.Errorf("the heap grew by %d bytes over %d rows", growth, late-early)
			}
			return
		}
	}
	t.Errorf("endless input ended after %d rows", count)
}

func TestFileRows(t *testing.T) {
	path := filepath.Join(t.TempDir(), "train.svm.gz")
	rows := FileRows[float64](path)
	if _, err := countRows(rows); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	filetest.Check(t, os.WriteFile(path, []byte(filetest.Gzip(clean+"1 0:1\n")), 0o600))
	for row, err := range rows {
		if row.Label != 1 || row.HasQueryID || err != nil {
			t.Errorf("the first row is %v, %v", row, err)
		}
		break
	}
	if count, err := countRows(rows); count != 3 || !errors.Is(err, ErrZeroIndex) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %d rows and %v; want 3, ErrZeroIndex and the path", count, err)
	}
}

package textfile_test

import (
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ballast/ballast/internal/tests/filetest"
	"github.com/ballast/ballast/internal/textfile"
)

func writing(text string, failure error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, failure)
	}
}

// wantFolder checks a folder's names and contents.
func wantFolder(t *testing.T, dir, want string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	filetest.Check(t, err)
	var got []string
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		filetest.Check(t, err)
		got = append(got, entry.Name()+"="+string(text))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("the folder holds %q, want %s", got, want)
	}
}

func TestFailedSaveChangesNothing(t *testing.T) {
	dir := t.TempDir()
	filetest.Check(t, textfile.Save(filepath.Join(dir, "old"), writing("kept", nil)))
	for name, want := range map[string]error{
		"old": filetest.ErrFull, "new": filetest.ErrFull, "new.gz": filetest.ErrFull,
		"new.bz2": errors.ErrUnsupported, "new.XZ": errors.ErrUnsupported, "absent/new": fs.ErrNotExist,
	} {
		path := filepath.Join(dir, name)
		if err := textfile.Save(path, writing("half", filetest.ErrFull)); !errors.Is(err, want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v, want %v and the path", name, err, want)
		}
	}
	if err := textfile.Save(dir, writing("text", nil)); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("saving over a folder gave %v", err)
	}
	wantFolder(t, dir, "old=kept")
}

func TestSaveKeepsLinksAndPermissions(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	filetest.Check(t, os.WriteFile(target, []byte("old"), 0o600))
	filetest.Check(t, os.Chmod(target, 0o660))
	before, err := os.Stat(target)
	filetest.Check(t, err)
	if err := os.Symlink("target", link); err != nil {
		t.Skip(err)
	}
	filetest.Check(t, textfile.Save(link, writing("new", nil)))
	wantFolder(t, dir, "link=new target=new")
	if after, err := os.Stat(target); err != nil || after.Mode() != before.Mode() {
		t.Errorf("got %v, %v; want mode %v", after, err, before.Mode())
	}
}

func TestSaveCompressesByName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.GZ")
	filetest.Check(t, textfile.Save(path, writing(twoLines, nil)))
	text, err := textfile.Load(path, func(r *os.File) ([]byte, error) {
		inflated, err := gzip.NewReader(r)
		filetest.Check(t, err)
		return io.ReadAll(inflated)
	})
	if string(text) != twoLines || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
	filetest.Check(t, os.Truncate(path, 0))
	if _, err := textfile.Load(path, func(r *os.File) ([]byte, error) { return io.ReadAll(r) }); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a compressed file cut to nothing gave %v", err)
	}
}

package diskfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"testing"
)

func writeNew(w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

func TestReplaceThroughDanglingLinks(t *testing.T) {
	for name, test := range map[string]struct {
		links   [][2]string // each a name and its target
		path    string
		created string // or empty, if the save must fail
	}{
		"beside the link":           {[][2]string{{"link", "file"}}, "link", "file"},
		"a chain":                   {[][2]string{{"link", "a/next"}, {"a/next", "b/file"}}, "link", "a/b/file"},
		"up from a linked folder":   {[][2]string{{"short", "a/b"}, {"a/b/link", "../file"}}, "short/link", "a/file"},
		"into a folder that is not": {[][2]string{{"link", "absent/file"}}, "link", ""},
		"a loop":                    {[][2]string{{"link", "back"}, {"back", "link"}}, "link", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if err := os.MkdirAll("a/b", 0o700); err != nil {
				t.Fatal(err)
			}
			for _, link := range test.links {
				if err := os.Symlink(link[1], link[0]); err != nil {
					t.Skip(err)
				}
			}
			if err := Replace(test.path, writeNew); (err == nil) != (test.created != "") {
				t.Fatalf("got %v", err)
			}
			if text, err := os.ReadFile(test.created); test.created != "" && string(text) != "new" {
				t.Errorf("%s holds %q, %v", test.created, text, err)
			}
			for _, link := range test.links {
				if _, err := os.Readlink(link[0]); err != nil {
					t.Errorf("%s is no longer a link: %v", link[0], err)
				}
			}
		})
	}
}

func TestRefusalComesBeforeAnyWriting(t *testing.T) {
	t.Chdir(t.TempDir())
	refuse := func(string, fs.FileMode) error { return fs.ErrPermission }
	if err := replace("file", refuse, writeNew); err != nil { // there is nothing to replace yet
		t.Fatal(err)
	}
	err := replace("file", refuse, func(io.Writer) error { return errors.New("the writing began") })
	if left, _ := os.ReadDir("."); !errors.Is(err, fs.ErrPermission) || len(left) != 1 {
		t.Errorf("got %v, and the folder holds %v", err, left)
	}
}

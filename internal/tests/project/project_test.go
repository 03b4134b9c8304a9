package project

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const (
	root   = "../../.."
	module = "github.com/ballast/ballast/"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func runGo(t *testing.T, arguments ...string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("this runs the go command")
	}
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), "go", arguments...)
	command.Dir, command.Stderr = root, &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("go %v: %v\n%s", arguments, err, &stderr)
	}
	return string(output)
}

func TestTheREADMEsProgramsPrintWhatItSays(t *testing.T) {
	programs := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read(t, filepath.Join(root, "README.md")), -1)
	if len(programs) == 0 {
		t.Error("the README has no code")
	}
	for _, program := range programs {
		path, want := filepath.Join(t.TempDir(), "main.go"), ""
		for _, comment := range regexp.MustCompile(`// prints (.*\n)`).FindAllStringSubmatch(program[1], -1) {
			want += comment[1]
		}
		if err := os.WriteFile(path, []byte(program[1]), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := runGo(t, "run", path); got != want {
			t.Errorf("got %q from\n%s", got, program[1])
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if err != nil || len(pages) == 0 {
		t.Fatal("no pages: ", err)
	}
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		prose := regexp.MustCompile("(?s)```.*?```|`.*?`").ReplaceAllString(read(t, page), "")
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`).FindAllStringSubmatch(prose, -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			headings := strings.NewReplacer(" ", "-", ",", "").Replace(strings.ToLower(read(t, target)))
			if link[2] != "" && !strings.Contains(headings, "#-"+link[2]+"\n") {
				t.Errorf("%s: %s has no heading %s", page, target, link[2])
			}
		}
	}
}

package project

import (
	"errors"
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

// pages returns the paths of the manual's, with the README.
func pages(t *testing.T) []string {
	paths, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no pages: ", err)
	}
	return append(paths, filepath.Join(root, "README.md"))
}

// runProgram runs one in a copy of testdata, which has the files that the guide shows.
func runProgram(t *testing.T, source string) string {
	folder := t.TempDir()
	path, binary := filepath.Join(folder, "main.go"), filepath.Join(folder, "main.exe")
	if err := errors.Join(os.CopyFS(folder, os.DirFS("testdata")), os.WriteFile(path, []byte(source), 0o600)); err != nil {
		t.Fatal(err)
	}
	runGo(t, "build", "-o", binary, path)
	command := exec.CommandContext(t.Context(), binary)
	command.Dir = folder
	output, err := command.CombinedOutput()
	if err != nil {
		t.Error(err)
	}
	return string(output)
}

func TestTheManualsProgramsPrintWhatItSays(t *testing.T) {
	programs := 0
	for _, page := range pages(t) {
		for _, program := range regexp.MustCompile("(?s)```go\n(package main\n.*?)```").FindAllStringSubmatch(read(t, page), -1) {
			want := ""
			for _, comment := range regexp.MustCompile(`// prints (.*\n)`).FindAllStringSubmatch(program[1], -1) {
				want += comment[1]
			}
			if strings.Contains(program[1], "gorgonia.org") { // which the gate runs in a module of its own
				if program[1] != read(t, "../gorgonia/main.go") {
					t.Errorf("%s differs from internal/tests/gorgonia", page)
				}
			} else if got := runProgram(t, program[1]); got != want || want == "" {
				t.Errorf("%s: got %q from\n%s", page, got, program[1])
			}
			programs++
		}
	}
	if programs == 0 {
		t.Error("the manual has no programs")
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		prose := regexp.MustCompile("(?s)```.*?```|`.*?`").ReplaceAllString(read(t, page), "")
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`).FindAllStringSubmatch(prose, -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			headings := strings.NewReplacer(" ", "-", ",", "", "`", "").Replace(strings.ToLower(read(t, target)))
			if link[2] != "" && !strings.Contains(headings, "#-"+link[2]+"\n") {
				t.Errorf("%s: %s has no heading %s", page, target, link[2])
			}
		}
	}
}

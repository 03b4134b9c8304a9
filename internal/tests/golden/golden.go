// Package golden holds the hashes of results that every CPU must reproduce: vector.txt for the avx512, avx2 and neon backends,
// and portable.txt for the portable one. The head of each file says how to regenerate it.
package golden

import (
	"crypto/sha256"
	_ "embed"
	"flag"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/internal/memory"
)

var (
	//go:embed vector.txt
	vector string
	//go:embed portable.txt
	portable string

	update = flag.Bool("update-bits", false, "write this backend's hashes, instead of checking them")
)

// Section is the hashes of one test. Each is a line: the section's name, a colon, a result's name, and its hash.
type Section struct {
	name  string
	lines []string
}

// Check runs add, and compares the section that it fills with the file's.
func Check(t *testing.T, name string, add func(*Section)) {
	t.Helper()
	file, text := "vector.txt", vector
	switch backend.Current().Name {
	case "netlib":
		t.Skip("a native library has bits of its own")
	case "portable":
		file, text = "portable.txt", portable
	}
	s := &Section{name: name}
	if add(s); *update {
		s.rewrite(t, file)
		return
	}
	for _, difference := range s.differences(text) {
		t.Errorf("%s %s", file, difference)
	}
}

// CheckLarge is Check for the sizes that take blocks and threads. The portable backend shares that code, and is not checked on them.
func CheckLarge(t *testing.T, name string, add func(*Section)) {
	t.Helper()
	if testing.Short() || backend.Current().Name == "portable" {
		t.Skip("these are large")
	}
	Check(t, name+", large", add)
}

// Add records a hash.
func (s *Section) Add(name string, h hash.Hash) {
	s.lines = append(s.lines, fmt.Sprintf("%s: %s %.8x", s.name, name, h.Sum(nil)))
}

// Numbers records the bits of some lists.
func Numbers[E any](s *Section, name string, lists ...[]E) {
	h := sha256.New()
	for _, list := range lists {
		h.Write(memory.BytesOf(list))
	}
	s.Add(name, h)
}

func (s *Section) owns(line string) bool { return strings.HasPrefix(line, s.name+": ") }

// linesOf allows for a checkout with Windows line ends.
func linesOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}

func (s *Section) differences(text string) (all []string) {
	want := slices.DeleteFunc(linesOf(text), func(line string) bool { return !s.owns(line) })
	for _, line := range s.lines {
		if !slices.Contains(want, line) {
			all = append(all, "has other bits than "+line)
		}
	}
	if len(want) != len(s.lines) || len(want) == 0 {
		all = append(all, fmt.Sprintf("has %d hashes for %s, and the test made %d", len(want), s.name, len(s.lines)))
	}
	return all
}

func (s *Section) rewrite(t *testing.T, file string) {
	_, source, _, _ := runtime.Caller(0)
	path := filepath.Join(filepath.Dir(source), file)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	lines := append(slices.DeleteFunc(linesOf(string(text)), s.owns), s.lines...)
	slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(sectionOf(a), sectionOf(b)) })
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
}

// sectionOf is empty for a comment.
func sectionOf(line string) string {
	if name, _, _ := strings.Cut(line, ": "); !strings.HasPrefix(line, "#") {
		return name
	}
	return ""
}

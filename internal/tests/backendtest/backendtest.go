// Package backendtest has what the tests of several packages share.
package backendtest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/registry"
)

// Others runs the calling package's tests again on each other backend of this machine. That takes a new process each,
// because a process selects once. If BALLAST_BACKEND has made a choice, it only checks that the choice was met.
// To keep a plain go test quick, those runs are short unless BALLAST_TEST_WIDE is 1, as it is in the gate.
func Others(t *testing.T) {
	t.Helper()
	if err := registry.Get().Err; err != nil {
		t.Fatalf("the tests are running on a fallback: %v", err)
	}
	if os.Getenv("BALLAST_BACKEND") != "" {
		return
	}
	for _, set := range kernel.InstructionSets() {
		if set.Name == registry.Get().Name {
			continue
		}
		t.Run(set.Name, func(t *testing.T) {
			if set.Family == nil {
				t.Skip(set.Missing)
			}
			child := Command(t, fmt.Sprint("-test.short=", testing.Short() || !IsWide()))
			child.Env = append(child.Env, "BALLAST_BACKEND="+set.Name)
			if output, err := child.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

// IsWide reports whether the slowest tests have been asked for.
func IsWide() bool { return os.Getenv("BALLAST_TEST_WIDE") == "1" }

// Command returns a command that runs the test binary again. Under an emulator, BALLAST_TEST_EXEC names it.
func Command(t *testing.T, arguments ...string) *exec.Cmd {
	t.Helper()
	if runtime.GOARCH == "wasm" {
		t.Skip("wasm cannot start a process")
	}
	arguments = append([]string{os.Args[0]}, arguments...)
	if emulator := os.Getenv("BALLAST_TEST_EXEC"); emulator != "" {
		arguments = append([]string{emulator}, arguments...)
	}
	child := exec.CommandContext(t.Context(), arguments[0], arguments[1:]...)
	child.Env = os.Environ()
	return child
}

// SharedData returns the folder of public data sets beside the repository, or skips the test if there is none.
func SharedData(t testing.TB) string {
	t.Helper()
	for dir, _ := os.Getwd(); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err != nil {
			continue
		}
		data := filepath.Join(dir, "..", "shared", "data")
		if _, err := os.Stat(data); err == nil {
			return data
		}
		break
	}
	t.Skip("there is no ../shared/data beside the repository")
	return ""
}

// Expected returns the folder of public data sets, and the reference answers for each file in it.
func Expected[Answers any](t testing.TB) (folder string, answers map[string]Answers) {
	t.Helper()
	folder = SharedData(t)
	text, err := os.ReadFile(filepath.Join(folder, "expected.json"))
	if err == nil {
		err = json.Unmarshal(text, &answers)
	}
	if err != nil {
		t.Fatal(err)
	}
	return folder, answers
}

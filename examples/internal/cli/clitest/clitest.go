// Package clitest has what the examples' tests share.
package clitest

import (
	"bytes"
	"context"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ballast/ballast/examples/command"
	"github.com/ballast/ballast/examples/internal/cli"
	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/internal/tests/golden"
)

// Reference is the known answers for one public file.
type Reference struct {
	Logreg  float64 `json:"logreg_objective"`
	Correct int     `json:"logreg_correct"`
	Ridge   float64 `json:"ridge_objective"`
}

// EachReference runs a test on each public LIBSVM file.
func EachReference(t *testing.T, test func(t *testing.T, path string, want Reference)) {
	data, expected := backendtest.Expected[Reference](t)
	for _, name := range []string{"libsvm/heart_scale", "libsvm/agaricus", "libsvm/digits"} {
		if testing.Short() && name == "libsvm/digits" { // which takes hundreds of passes
			continue
		}
		t.Run(name, func(t *testing.T) { test(t, filepath.Join(data, name), expected[name]) })
	}
}

// WriteFile returns the path of a new file with the given text.
func WriteFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "train.svm")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Near reports whether got is within a relative error of want.
func Near(got, want, relative float64) bool { return math.Abs(got-want) <= relative*math.Abs(want) }

// WantFailure checks that a command ends with a status and a message, and prints no result.
func WantFailure(t *testing.T, program command.Program, status int, message string, args ...string) {
	t.Helper()
	var stdout, stderr strings.Builder
	if got := program.Run(t.Context(), args, &stdout, &stderr); got != status || stdout.Len() > 0 || !strings.Contains(stderr.String(), message) {
		t.Errorf("%v: got status %d, want %d and %q\n%s%s", args, got, status, message, &stderr, &stdout)
	}
}

// cancelAt is a log that cancels a context when a line contains its trigger.
type cancelAt struct {
	strings.Builder
	trigger string
	cancel  context.CancelFunc
}

func (c *cancelAt) Write(line []byte) (int, error) {
	if strings.Contains(string(line), c.trigger) {
		c.cancel()
	}
	return c.Builder.Write(line)
}

// Interrupt checks that a command stops at once when it is cancelled, as it logs each of the triggers.
func Interrupt(t *testing.T, program command.Program, triggers ...string) {
	for _, trigger := range triggers {
		ctx, cancel := context.WithCancel(t.Context())
		var stdout strings.Builder
		stderr := &cancelAt{trigger: trigger, cancel: cancel}
		status := program.Run(ctx, []string{"-rows", "500", "-cols", "20"}, &stdout, stderr)
		_, after, _ := strings.Cut(stderr.String(), trigger)
		if status != cli.ExitInterrupted || stdout.Len() > 0 || strings.Contains(after, "shape:") || strings.Contains(after, "step") {
			t.Errorf("cancelled at %q: status %d\n%s%s", trigger, status, stderr, &stdout)
		}
	}
}

// SameOnEveryCPU checks the output of some command lines against the golden hashes. Of the log it takes the steps, and not the
// lines on the machine, its memory and the time.
func SameOnEveryCPU(t *testing.T, program command.Program, commandLines ...string) {
	golden.Check(t, program.Name, func(s *golden.Section) {
		for _, line := range commandLines {
			status, stdout, stderr := Alone(program)(t, strings.Fields(line)...)
			if status != 0 {
				t.Fatal(stderr)
			}
			golden.Numbers(s, line, []byte(stdout), bytes.Join(regexp.MustCompile(`(?m)^(step|converged).*`).FindAll([]byte(stderr), -1), nil))
		}
	})
}

package clitest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ballast/ballast/examples/command"
	"github.com/ballast/ballast/internal/tests/filetest"
	"github.com/ballast/ballast/internal/tests/ranktest"
)

// Main is a TestMain that lets [OnRanks] start the command.
func Main(m *testing.M, program command.Program) {
	if ranktest.IsRank() {
		program.Main()
	}
	os.Exit(m.Run())
}

// Runner runs a command line, and returns its exit status and what it printed.
type Runner func(t *testing.T, args ...string) (status int, stdout, stderr string)

// Alone runs a command in this process.
func Alone(program command.Program) Runner {
	return func(t *testing.T, args ...string) (int, string, string) {
		var stdout, stderr strings.Builder
		status := program.Run(t.Context(), args, &stdout, &stderr)
		return status, stdout.String(), stderr.String()
	}
}

// OnRanks runs the command of [Main] under mpirun.
func OnRanks(ranks int) Runner {
	return func(t *testing.T, args ...string) (int, string, string) {
		var stdout, stderr strings.Builder
		job := ranktest.Command(t, ranks, args...)
		job.Stdout, job.Stderr = &stdout, &stderr
		err := job.Run()
		if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
			t.Fatal(err)
		}
		return job.ProcessState.ExitCode(), stdout.String(), stderr.String()
	}
}

// Job is a number of ranks, and the FILE argument to run them with.
type Job struct {
	Ranks int
	Path  string
}

// Jobs returns four jobs: the whole file on 1, 2 and 3 ranks, and then its rows split into one file for each of 3
// ranks. That split is awkward on purpose: rank 0 has no rows, and rank 1 has only the first row's class, which rank 2
// never sees.
func Jobs(t *testing.T, path string) []Job {
	text, err := os.ReadFile(path)
	filetest.Check(t, err)
	var parts [3]strings.Builder
	class, _, _ := strings.Cut(string(text), " ")
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, class+" ") {
			parts[1].WriteString(line)
		} else {
			parts[2].WriteString(line)
		}
	}
	own := filepath.Join(t.TempDir(), "part")
	for rank := range parts {
		filetest.Check(t, os.WriteFile(fmt.Sprint(own, rank), []byte(parts[rank].String()), 0o600))
	}
	return []Job{{1, path}, {2, path}, {3, path}, {3, own + "{rank}"}}
}

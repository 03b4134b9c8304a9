//go:build mpi && cgo

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/examples/internal/cli"
	"github.com/ballast/ballast/examples/internal/cli/clitest"
	"github.com/ballast/ballast/internal/tests/filetest"
)

func TestMain(m *testing.M) { clitest.Main(m, program) }

func TestRanksReachTheReferences(t *testing.T) {
	clitest.EachReference(t, func(t *testing.T, path string, want clitest.Reference) {
		for _, job := range clitest.Jobs(t, path) {
			if got := runOn(t, clitest.OnRanks(job.Ranks), job.Path); !got.converged() || !clitest.Near(got.objective, want.Logreg, 1e-6) || got.correct != want.Correct {
				t.Errorf("%+v: got %v with %d correct, want %+v\n%s", job, got.objective, got.correct, want, got.stderr)
			}
		}
	})
}

func TestRanksFitTheSameProblem(t *testing.T) {
	for _, args := range [][]string{{"-rows", "5000", "-cols", "30", "-classes", "3"}, {"-rows", "2"}, {clitest.WriteFile(t, "1 1:1\n2 2:1\n3 3:1\n")}} {
		want, got := run(t, args...), runOn(t, clitest.OnRanks(3), args...)
		shape := func(r result) []string {
			return regexp.MustCompile(`shape: .* entries|model: .*`).FindAllString(r.stderr, -1)
		}
		if !clitest.Near(got.objective, want.objective, 1e-11) || got.correct != want.correct || !slices.Equal(shape(got), shape(want)) {
			t.Errorf("%v: got %+v, want %+v", args, got, want)
		}
	}
}

func TestRanksShareAMatrixFile(t *testing.T) {
	reference, labelsOf := clitest.Formats(t)
	want := run(t, reference)
	for matrix, labels := range labelsOf {
		if got := runOn(t, clitest.OnRanks(3), "-labels", labels, matrix); !clitest.Near(got.objective, want.objective, 1e-11) || got.correct != want.correct {
			t.Errorf("%s: got %+v, want %+v", matrix, got, want)
		}
	}
}

func TestRankZeroReportsAnyRanksFault(t *testing.T) {
	good := strings.Repeat("0 1:1\n1 2:1\n", 10)
	own := filepath.Join(t.TempDir(), "part")
	for rank, text := range []string{good, "1 1:1\n2.5 1:2\n4 1:3\n"} {
		filetest.Check(t, os.WriteFile(fmt.Sprint(own, rank), []byte(text), 0o600))
	}
	for path, want := range map[string][]string{
		clitest.WriteFile(t, good+"1 0:1\n"): {"rank 1: ", "line 21: ", "the flag -zero-based"},
		clitest.WriteFile(t, ""):             {"no rows"},
		own + "{rank}":                       {"rank 1: bad labels: the labels look like a regression target"},
	} {
		status, stdout, stderr := clitest.OnRanks(2)(t, path)
		if status != cli.ExitFailure || stdout != "" || slices.ContainsFunc(want, func(text string) bool { return strings.Count(stderr, text) != 1 }) {
			t.Errorf("got status %d, want %q once\n%s%s", status, want, stderr, stdout)
		}
	}
}

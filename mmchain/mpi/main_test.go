//go:build mpi && cgo

package mpi_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ballast/ballast/internal/tests/ranktest"
	"github.com/ballast/ballast/mmchain/mpi"
)

// ownInit is a variable that leaves it to a rank's test to call Init.
const ownInit = "BALLAST_TEST_OWN_INIT"

// world is set in a rank.
var world *mpi.World

func TestMain(m *testing.M) {
	if !ranktest.IsRank() || os.Getenv(ownInit) != "" {
		os.Exit(m.Run())
	}
	var err error
	if world, err = mpi.Init(); err != nil {
		log.Fatal(err)
	}
	status := m.Run()
	if err := world.Close(); err != nil {
		log.Fatal(err)
	}
	os.Exit(status)
}

// launch runs the calling test on each rank of a job, and returns all that they print.
func launch(t *testing.T, size int, environment ...string) (string, error) {
	job := ranktest.Command(t, size, "-test.v", "-test.run=^"+t.Name()+"$")
	job.Env = append(append(job.Env, "BALLAST_TEST_DIR="+t.TempDir()), environment...)
	output, err := job.CombinedOutput()
	return string(output), err
}

// inJobs reports whether this is a rank. If not, it has run the calling test in a job of each size.
func inJobs(t *testing.T, sizes ...int) bool {
	if world != nil {
		return true
	}
	for _, size := range sizes {
		expectPass(t, size)
	}
	return false
}

// expectPass runs the calling test in a job, and checks that it passes on every rank.
func expectPass(t *testing.T, size int, environment ...string) {
	t.Helper()
	if output, err := launch(t, size, environment...); err != nil || strings.Count(output, "--- PASS: "+t.Name()+" ") != size {
		t.Errorf("on %d ranks with %q: %v\n%s", size, environment, err, output)
	}
}

// inDir returns a path in a folder that the job's ranks share.
func inDir(name ...any) string {
	return filepath.Join(os.Getenv("BALLAST_TEST_DIR"), fmt.Sprint(name...))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("on rank %d: %v", world.Rank(), err)
	}
}

// onRank returns odd on one rank, and usual on the others.
func onRank[V any](rank int, odd, usual V) V {
	if world.Rank() == rank {
		return odd
	}
	return usual
}

// expectFault checks that an error names a rank, matches a cause unless that is nil, and has some text.
func expectFault(t *testing.T, err error, rank int, cause error, text string) {
	t.Helper()
	fault, ok := errors.AsType[*mpi.RankError](err)
	if !ok || fault.Rank != rank || cause != nil && !errors.Is(err, cause) ||
		!strings.Contains(err.Error(), fmt.Sprintf("rank %d: ", rank)) || !strings.Contains(err.Error(), text) {
		t.Errorf("rank %d got %v; want %v and %q from rank %d", world.Rank(), err, cause, text, rank)
	}
}

//go:build mpi && cgo

package main

import (
	"testing"

	"github.com/ballast/ballast/examples/internal/cli/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m, program) }

func TestRanksFindTheSameValues(t *testing.T) {
	for _, rows := range []string{"5000", "2"} {
		args := []string{"-rows", rows, "-cols", "30", "-center"}
		want, _ := run(t, clitest.Alone(program), args...)
		if got, _ := run(t, clitest.OnRanks(3), args...); !areNear(got, want) {
			t.Errorf("%s rows: got %v, want %v", rows, got, want)
		}
	}
}

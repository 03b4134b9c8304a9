//go:build mpi && cgo

package main

import (
	"testing"

	"github.com/ballast/ballast/examples/internal/cli/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m, program) }

func TestRanksReachTheReferences(t *testing.T) {
	clitest.EachReference(t, func(t *testing.T, path string, want clitest.Reference) {
		for _, job := range clitest.Jobs(t, path) {
			if got := runOn(t, clitest.OnRanks(job.Ranks), job.Path); !got.converged || !clitest.Near(got.objective, want.Ridge, 1e-10) {
				t.Errorf("%+v: got %+v, want %v", job, got, want.Ridge)
			}
		}
	})
}

func TestRanksFitTheSameProblem(t *testing.T) {
	for _, rows := range []string{"5000", "2"} {
		want, got := run(t, "-rows", rows, "-cols", "30"), runOn(t, clitest.OnRanks(3), "-rows", rows, "-cols", "30")
		if !clitest.Near(got.objective, want.objective, 1e-11) || got.rmse != want.rmse {
			t.Errorf("%s rows: got %+v, want %+v", rows, got, want)
		}
	}
}

//go:build mpi && cgo

package mpi_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/ballast/ballast/internal/libmpi"
	"github.com/ballast/ballast/internal/tests/ranktest"
	"github.com/ballast/ballast/mmchain/mpi"
)

// Under the launcher of another MPI, each process is a world of one beside that launcher's variables.
func TestAnotherMPIsLauncherIsRefused(t *testing.T) {
	if !ranktest.IsRank() {
		expectPass(t, 1, ownInit+"=1", "MV2_COMM_WORLD_SIZE=2")
		return
	}
	w, err := mpi.Init()
	for _, text := range []string{"started 2 ranks (MV2_COMM_WORLD_SIZE=2)", libmpi.Version(), "a world of 1", "BALLAST_ALONE=1"} {
		if w != nil || !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v and %v, want %q", w, err, text)
		}
	}
	if name := libmpi.Version(); !strings.Contains(name, "MPI") || strings.ContainsAny(name, "\x00\t\n") {
		t.Errorf("the library is called %q", name)
	}
}

func TestALargerLaunchOnOneRankIsRefusedOnAll(t *testing.T) {
	if !ranktest.IsRank() {
		if ranktest.UsesHydra() {
			t.Skip("MPICH takes the world's size from its launcher's variable, so the two cannot differ")
		}
		expectPass(t, 2, ownInit+"=1")
		return
	}
	if os.Getenv("OMPI_COMM_WORLD_RANK") == "1" {
		t.Setenv("OMPI_COMM_WORLD_SIZE", "4")
	}
	_, err := mpi.Init()
	if fault, ok := errors.AsType[*mpi.RankError](err); !ok || fault.Rank != 1 || !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}

func TestRanksAloneOnPurpose(t *testing.T) {
	if world == nil {
		expectPass(t, 2, "BALLAST_ALONE=1")
	} else if *world != (mpi.World{}) {
		t.Errorf("got rank %d of %d", world.Rank(), world.Size())
	}
}

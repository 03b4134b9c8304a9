//go:build !mpi || !cgo

package mpi

import (
	"errors"
	"strconv"
	"strings"
	"testing"
)

// initWith calls Init as if for the first time, with these settings in the environment.
func initWith(t *testing.T, settings ...string) (*World, error) {
	before := initialised.Swap(false)
	t.Cleanup(func() { initialised.Store(before) })
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	return Init()
}

func TestALauncherIsRefusedWithoutMPI(t *testing.T) {
	for setting, count := range map[string]string{
		"OMPI_COMM_WORLD_SIZE=2": "2", "PMI_SIZE=3": "3", "SLURM_STEP_NUM_TASKS=4": "4", "PMIX_RANK=1": "at least 2",
	} {
		t.Run(setting, func(t *testing.T) {
			_, err := initWith(t, "SLURM_PROCID=1", setting)
			for _, text := range []string{"started " + count + " ranks", setting, "-tags mpi", "BALLAST_ALONE=1"} {
				if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), text) {
					t.Errorf("got %v, want %q", err, text)
				}
			}
			if _, err := Init(); err == nil || !strings.Contains(err.Error(), "already") {
				t.Errorf("a second Init gave %v", err)
			}
		})
	}
}

func TestAloneOnPurpose(t *testing.T) {
	for value, want := range map[string]error{"1": nil, "0": errors.ErrUnsupported, "": errors.ErrUnsupported, "yes": strconv.ErrSyntax} {
		w, err := initWith(t, "PMI_SIZE=2", "BALLAST_ALONE="+value)
		if !errors.Is(err, want) || err == nil && w.Size() != 1 {
			t.Errorf("with %q: got %v and %v, want %v", value, w, err, want)
		}
	}
}

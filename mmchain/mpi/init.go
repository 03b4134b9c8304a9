package mpi

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync/atomic"

	"github.com/ballast/ballast/internal/host"
	"github.com/ballast/ballast/internal/libmpi"
	"github.com/ballast/ballast/internal/ranks"
)

const aloneVariable = "BALLAST_ALONE"

var initialised atomic.Bool

// Init joins the job that launched this process, and divides the default budget among the ranks on each host.
// Without a launcher, or without the build tag, the world has one rank. A process can call Init once.
//
// If a launcher has started more ranks than have joined, each would do the whole job. That happens without the build
// tag, or under the launcher of another MPI, and is an error that matches [errors.ErrUnsupported]. For processes that
// are meant to be independent, set the environment variable BALLAST_ALONE=1: Init then returns the zero [World].
func Init() (*World, error) {
	if initialised.Swap(true) {
		return nil, errors.New("mpi: Init has already been called")
	}
	setting := os.Getenv(aloneVariable)
	alone, err := strconv.ParseBool(cmp.Or(setting, "0"))
	if err != nil {
		return nil, fmt.Errorf("mpi: %s must be 0 or 1: %w", aloneVariable, err)
	}
	if alone {
		return new(World), nil
	}
	if libmpi.Built {
		return join()
	}
	if launch, larger := ranks.LargerLaunch(1, os.Getenv); larger {
		return nil, refuse(launch, "this program was built without -tags mpi, or without cgo")
	}
	return new(World), nil
}

// join starts MPI, and leaves it again unless the whole job has joined.
func join() (*World, error) {
	job, err := libmpi.Start()
	if err != nil {
		return nil, fmt.Errorf("mpi: %w", err)
	}
	var fault error
	if launch, larger := ranks.LargerLaunch(job.Size, os.Getenv); larger {
		fault = refuse(launch, fmt.Sprintf("this program's MPI, %s, found a world of %d. Use that MPI's own launcher, or build with the launcher's MPI",
			libmpi.Version(), job.Size))
	}
	// The ranks' environments differ, so only some may have seen the fault.
	w := &World{newTeam(job)}
	if err := w.Agree(fault); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	host.ShareAmong(job.OnHost)
	return w, nil
}

func refuse(launch ranks.Launch, cause string) error {
	count := strconv.Itoa(launch.Ranks)
	if launch.AtLeast {
		count = "at least " + count
	}
	return fmt.Errorf("mpi: %w: %s started %s ranks (%s), but %s. To run each process alone on purpose, set %s=1",
		errors.ErrUnsupported, launch.Launcher, count, launch.Setting, cause, aloneVariable)
}

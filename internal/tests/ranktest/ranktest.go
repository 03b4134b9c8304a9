// Package ranktest starts a test binary again as the ranks of a job, on shared memory and loopback only.
package ranktest

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"
)

const marker = "BALLAST_TEST_RANK"

// IsRank reports whether this process was started by [Command].
func IsRank() bool { return os.Getenv(marker) != "" }

// UsesHydra reports whether the mpirun on the PATH is MPICH's, which is called Hydra. If not, it is taken for Open MPI's.
var UsesHydra = sync.OnceValue(func() bool {
	version, _ := exec.Command("mpirun", "--version").Output() // the first job reports a missing mpirun
	return bytes.Contains(version, []byte("HYDRA"))
})

// Command returns an mpirun of so many ranks. If they hang, it ends them and fails the test.
// The mpirun on the PATH must be that of the MPI that the test is linked with.
func Command(t testing.TB, ranks int, arguments ...string) *exec.Cmd {
	const patience = 5 * time.Minute
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(func() {
		if ctx.Err() != nil {
			t.Errorf("%d ranks hung", ranks)
		}
		cancel()
	})
	options := []string{"--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader"}
	if UsesHydra() {
		options = []string{"-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo"}
	}
	job := exec.CommandContext(ctx, "mpirun", slices.Concat(options, []string{"-n", strconv.Itoa(ranks), os.Args[0]}, arguments)...)
	job.Env = append(os.Environ(), marker+"=1", "OMPI_MCA_hwloc_base_binding_policy=none", "OMPI_MCA_pml=ob1", "UCX_TLS=self,sm", "FI_PROVIDER=shm")
	// As an option, this would stop Open MPI 5, which refuses loopback for the daemons of other hosts. There are none.
	job.Env = append(job.Env, "OMPI_MCA_oob_tcp_if_include=lo")
	// Jobs that start at once would race to create one session folder. Its path must be short enough for a socket's.
	folder, err := os.MkdirTemp("", "mpi")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	job.Env = append(job.Env, "OMPI_MCA_orte_tmpdir_base="+folder)
	job.Cancel = func() error { return job.Process.Signal(syscall.SIGTERM) } // which mpirun passes on
	return job
}

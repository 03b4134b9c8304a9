//go:build mpi && cgo && linux

package mpi_test

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ballast/ballast/internal/tests/ranktest"
)

// expectSignal sends this process a signal, and waits for os/signal to deliver one.
func expectSignal(t *testing.T, sent, want syscall.Signal) {
	t.Helper()
	arrived := make(chan os.Signal, 1)
	signal.Notify(arrived, want)
	defer signal.Stop(arrived)
	check(t, syscall.Kill(os.Getpid(), sent))
	select {
	case <-arrived:
	case <-time.After(30 * time.Second):
		t.Errorf("sent %q, but %q never arrived", sent, want)
	}
}

// expectGoHasItsSignals checks the handlers while MPI runs, and after it has stopped.
func expectGoHasItsSignals(t *testing.T) {
	expect := func() {
		var missing *int
		if _, panicked := panicOf(func() { t.Log(*missing) }).(runtime.Error); !panicked {
			t.Error("a nil dereference did not panic")
		}
		for _, s := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGBUS, syscall.SIGFPE} {
			expectSignal(t, s, s)
		}
	}
	expect()
	expectUsable(t, small(t))
	check(t, world.Close())
	expect()
}

// Where an MPI lacks one of these transports, its settings do nothing.
func TestRealTransportsLeaveGoItsSignals(t *testing.T) {
	if world != nil {
		expectGoHasItsSignals(t)
		return
	}
	// Open MPI opens UCX, and may use it or unload it again.
	const ucx = "OMPI_MCA_pml=^cm OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any UCX_HANDLE_ERRORS=bt"
	for _, settings := range []string{
		ucx,
		ucx + " UCX_ERROR_SIGNALS=SEGV,BUS,FPE UCX_DEBUG_SIGNO=HUP",
		"MPIR_CVAR_CH4_NETMOD=ofi",
	} {
		expectPass(t, 2, strings.Fields(settings)...)
	}
}

func TestAnyTransportLeavesGoItsSignals(t *testing.T) {
	if world != nil {
		expectSignal(t, syscall.SIGALRM, syscall.SIGUSR2) // the transport keeps its timer
		expectGoHasItsSignals(t)
		return
	}
	library := filepath.Join(t.TempDir(), "greedy.so")
	if output, err := exec.Command("cc", "-shared", "-fPIC", "-o", library, "testdata/greedy.c", "-ldl").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	expectPass(t, 2, "LD_PRELOAD="+library)
}

// A program that is linked with UCX loads it before Go starts.
func TestUCXDoesNotUndoNohup(t *testing.T) {
	if ranktest.IsRank() {
		if maps, err := os.ReadFile("/proc/self/maps"); err != nil || !strings.Contains(string(maps), "/libucs.so") {
			t.Skip("UCX is not installed")
		}
		if !signal.Ignored(syscall.SIGHUP) {
			t.Error("SIGHUP is no longer ignored")
		}
		return
	}
	process := exec.Command("nohup", "env", "LD_PRELOAD=libucs.so.0", os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	process.Env = append(ranktest.Command(t, 1).Env, ownInit+"=1")
	output, err := process.CombinedOutput()
	if strings.Contains(string(output), "--- SKIP") {
		t.Skipf("%s", output)
	}
	if err != nil || !strings.Contains(string(output), "--- PASS") {
		t.Errorf("%v\n%s", err, output)
	}
}

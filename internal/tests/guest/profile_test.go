package guest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/ballast/ballast/internal/tests/backendtest"
)

func TestProfilesLeadFromKernelsToTheirCallers(t *testing.T) {
	if !backendtest.IsWide() {
		t.Skip("this builds the pprof tool; BALLAST_TEST_WIDE=1 includes it")
	}
	all, path := everything(t), filepath.Join(t.TempDir(), "cpu.prof")
	file, err := os.Create(path)
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		t.Fatal(err)
	}
	crowd(t, all, newOutputs(1), time.Second, func() {})
	pprof.StopCPUProfile()
	traces, err := exec.CommandContext(t.Context(), "go", "tool", "pprof", "-traces", path).Output()
	if err := errors.Join(err, file.Close()); err != nil {
		t.Fatal(err)
	}
	// A helper's stack starts in the pool, and names the driver that it works for.
	whole, inKernels := regexp.MustCompile(`(?s)/(internal/dense|internal/factor|blas|blas/sparse|mmchain)\..*(guest\.crowd|pool\.serve|\.serveOwn)`), 0
	for trace := range strings.SplitSeq(string(traces), "-----------+") {
		if strings.Contains(trace, "internal/kernel.") {
			if inKernels++; !whole.MatchString(trace) {
				t.Errorf("a broken stack: %s", trace)
			}
		}
	}
	if inKernels == 0 {
		t.Errorf("no sample is in a kernel:\n%s", traces)
	}
}

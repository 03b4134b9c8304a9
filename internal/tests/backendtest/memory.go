package backendtest

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// SkipUnderRace skips a test that counts allocations, since the race detector makes sync.Pool drop items.
func SkipUnderRace(t *testing.T) {
	t.Helper()
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector adds allocations")
	}
}

// Allocations is testing.AllocsPerRun for a process that has the default budget, which allocates when it measures memory again after a
// collection. A cost of f shows in every try. The number of calls is fixed, so that ranks stay in step.
func Allocations(runs int, f func()) float64 {
	return min(testing.AllocsPerRun(runs, f), testing.AllocsPerRun(runs, f), testing.AllocsPerRun(runs, f))
}

// SkipUnlessHuge skips a test that takes minutes, or many gigabytes.
func SkipUnlessHuge(t *testing.T) {
	t.Helper()
	if os.Getenv("BALLAST_TEST_HUGE") == "" || math.MaxInt == math.MaxInt32 {
		t.Skip("set BALLAST_TEST_HUGE to run this, with 9 GiB of memory")
	}
}

// SkipUnlessMemoryIsMeasurable skips a test that needs PeakRSS, where that is unknown or not the program's alone.
func SkipUnlessMemoryIsMeasurable(t *testing.T) {
	t.Helper()
	if SkipUnderRace(t); runtime.GOOS != "linux" || os.Getenv("BALLAST_TEST_EXEC") != "" {
		t.Skip("this needs Linux, and no emulator")
	}
}

// PeakRSS returns the most memory that the process has had resident.
func PeakRSS(t testing.TB) (bytes int64) {
	t.Helper()
	status, err := os.ReadFile("/proc/self/status")
	if _, line, _ := strings.Cut(string(status), "VmHWM:"); err == nil {
		_, err = fmt.Sscan(line, &bytes)
	}
	if err != nil {
		t.Fatal(err)
	}
	return bytes << 10
}

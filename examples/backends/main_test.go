package main

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/ballast/ballast/internal/tests/backendtest"
)

func TestReportNamesAnUnmetChoice(t *testing.T) {
	if os.Getenv("BALLAST_BACKEND") == "abacus" {
		fmt.Println("error:", report(os.Stdout))
		return
	}
	child := backendtest.Command(t, "-test.run=^"+t.Name()+"$")
	child.Env = append(child.Env, "BALLAST_BACKEND=abacus")
	output, err := child.CombinedOutput()
	for _, want := range []string{"cpu: " + runtime.GOARCH, "skipped abacus: ", `BALLAST_BACKEND="abacus"`, runtime.Version(), "error: backend"} {
		if err != nil || !strings.Contains(string(output), want) {
			t.Errorf("%v: %q is missing from\n%s", err, want, output)
		}
	}
}

package kernel

import (
	"os"
	"os/exec"
	"testing"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	if _, err := os.Stat("../gen/go.mod"); err != nil {
		t.Skip("the generator is a module of its own, which a downloaded copy of this one leaves out")
	}
	generator := exec.CommandContext(t.Context(), "go", "run", "-C", "../gen", ".", "-check")
	generator.Env = append(os.Environ(), "GOARCH=", "GOOS=")
	if output, err := generator.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

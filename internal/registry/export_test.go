package registry

import (
	"errors"
	"os"
	"sync/atomic"

	"github.com/ballast/ballast/internal/stack"
)

// Selections counts how often the candidates were listed, which each selection does once.
var Selections atomic.Int32

func init() {
	if os.Getenv("BALLAST_TEST_STACK") == "foreign" {
		stack.LayoutError = errors.New("the bounds have moved")
	}
	candidates = func() []candidate {
		Selections.Add(1)
		return compiledIn()
	}
}

package bench

import (
	"testing"

	"github.com/ballast/ballast/bench/internal/python"
)

// startPython returns an interpreter for the benchmark, or nil if BALLAST_PYTHON names none.
func startPython(b *testing.B) *python.Interpreter {
	py := python.Start()
	if py == nil {
		b.Log("SciPy is missing: BALLAST_PYTHON names no interpreter")
	}
	b.Cleanup(py.Close)
	return py
}

// statement is one way to do a case's work in Python.
type statement struct {
	name, code string
	setThreads func(int)
}

// beside returns Ballast's call and, unless the peer is missing, the statements that do the same work.
func beside(py *python.Interpreter, call func(), statements ...statement) []contender {
	contenders := []contender{{peers[0], call}}
	if py == nil {
		return contenders
	}
	for _, s := range statements {
		contenders = append(contenders, contender{peer{name: s.name, setThreads: s.setThreads}, func() { py.Run("%s", s.code) }})
	}
	return contenders
}

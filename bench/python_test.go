package bench

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// python is an interpreter with NumPy, SciPy and scikit-learn. A nil python is a missing peer.
// A statement's round trip takes some tens of microseconds, so only cases of several milliseconds use it.
type python struct {
	b       *testing.B
	input   io.WriteCloser
	answers *bufio.Reader
}

// startPython starts the interpreter that BALLAST_PYTHON names.
func startPython(b *testing.B) *python {
	path := os.Getenv("BALLAST_PYTHON")
	if path == "" {
		b.Log("SciPy is missing: BALLAST_PYTHON names no interpreter")
		return nil
	}
	process := exec.Command(path, filepath.Join("testdata", "peer.py"))
	process.Stderr = os.Stderr
	p := &python{b: b, input: must(process.StdinPipe()), answers: bufio.NewReader(must(process.StdoutPipe()))}
	check(process.Start())
	b.Cleanup(func() {
		check(p.input.Close())
		check(process.Wait())
	})
	return p
}

func (p *python) run(format string, args ...any) {
	if p != nil {
		must(fmt.Fprintf(p.input, format+"\n", args...))
		must(p.answers.ReadString('\n'))
	}
}

// send gives a name to a NumPy copy of values.
func send[T int32 | int64 | float32 | float64](p *python, name string, values []T) {
	if p != nil {
		path := filepath.Join(p.b.TempDir(), name)
		check(os.WriteFile(path, must(binary.Append(nil, binary.NativeEndian, values)), 0o600))
		p.run("%s = np.fromfile(%q, np.%T)", name, path, T(0))
		check(os.Remove(path))
	}
}

// statement is one way to do a case's work in Python.
type statement struct {
	name, code string
	setThreads func(int)
}

// beside returns Ballast's call and, unless the peer is missing, the statements that do the same work.
func (p *python) beside(call func(), statements ...statement) []contender {
	contenders := []contender{{peers[0], call}}
	if p == nil {
		return contenders
	}
	for _, s := range statements {
		contenders = append(contenders, contender{peer{name: s.name, setThreads: s.setThreads}, func() { p.run("%s", s.code) }})
	}
	return contenders
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[V any](value V, err error) V {
	check(err)
	return value
}

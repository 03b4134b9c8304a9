// Package python runs statements in an interpreter that has NumPy, SciPy and scikit-learn.
// A round trip takes some tens of microseconds, so only cases of several milliseconds use it. A failure panics.
package python

import (
	"bufio"
	_ "embed"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/ballast/ballast/bench/internal/must"
)

//go:embed peer.py
var program string

//go:embed solvers.py
var solvers string

// Interpreter is a running Python. The nil Interpreter is a missing peer, which does nothing.
type Interpreter struct {
	process *exec.Cmd
	input   io.WriteCloser
	answers *bufio.Reader
}

// Start starts the interpreter that BALLAST_PYTHON names, or returns nil.
func Start() *Interpreter {
	path := os.Getenv("BALLAST_PYTHON")
	if path == "" {
		return nil
	}
	process := exec.Command(path, "-c", solvers+program)
	process.Stderr = os.Stderr
	p := &Interpreter{process, must.Get(process.StdinPipe()), bufio.NewReader(must.Get(process.StdoutPipe()))}
	must.Do(process.Start())
	return p
}

// Close ends the interpreter.
func (p *Interpreter) Close() {
	if p != nil {
		must.Do(p.input.Close())
		must.Do(p.process.Wait())
	}
}

// Run executes one line, and returns the one line that it printed.
func (p *Interpreter) Run(format string, args ...any) string {
	if p == nil {
		return ""
	}
	must.Get(fmt.Fprintf(p.input, format+"\n", args...))
	return strings.TrimSpace(must.Get(p.answers.ReadString('\n')))
}

// Number evaluates an expression.
func (p *Interpreter) Number(expression string) float64 {
	return must.Get(strconv.ParseFloat(p.Run("print(float(%s), end='')", expression), 64))
}

// Send gives a name to a NumPy copy of values.
func Send[T int32 | int64 | float32 | float64](p *Interpreter, name string, values []T) {
	if p != nil {
		p.Run("%s = np.empty(%d, np.%T)", name, len(values), T(0))
		must.Get(fmt.Fprintf(p.input, "sys.stdin.buffer.readinto(%s)\n", name))
		must.Do(binary.Write(p.input, binary.NativeEndian, values))
		must.Get(p.answers.ReadString('\n'))
	}
}

//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const root = "../.."

// builder builds the worker once for each set of tags. Only netlib's has cgo.
type builder struct {
	directory string
	outcomes  map[string]error
}

func (b *builder) build(ctx context.Context, tags string) (string, error) {
	path := filepath.Join(b.directory, "worker-"+tags)
	if _, tried := b.outcomes[tags]; !tried {
		command := exec.CommandContext(ctx, "go", "build", "-C", root, "-tags", tags, "-o", path, "./bench/internal/worker")
		command.Env = append(os.Environ(), "CGO_ENABLED="+map[bool]string{false: "0", true: "1"}[tags == "netlib"])
		output, err := command.CombinedOutput()
		if err != nil {
			err = fmt.Errorf("building the worker: %w: %s", err, bytes.TrimSpace(output))
		}
		b.outcomes[tags] = err
	}
	return path, b.outcomes[tags]
}

// worker is a contender's process. It is stopped between its turns, because a library's idle threads spin.
type worker struct {
	contender
	process  *exec.Cmd
	input    io.Closer
	requests *json.Encoder
	answers  *json.Decoder
	errors   strings.Builder

	Identity string
	Cases    []benchCase
}

type request struct {
	Case int
	For  time.Duration
}

type answer struct{ Nanos, Checksum float64 }

func (b *builder) start(ctx context.Context, c contender, threads int) (*worker, error) {
	path, err := b.build(ctx, c.tags)
	if err != nil {
		return nil, err
	}
	// Cores can differ, so every contender gets the same ones.
	w := &worker{contender: c, process: exec.CommandContext(ctx, "taskset", "-c", firstCores(threads), path, c.library)}
	w.process.Dir, w.process.Env, w.process.Stderr = root, c.environment(os.Environ(), threads), &w.errors
	w.process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	w.process.Cancel = func() error { return w.signal(syscall.SIGKILL) }
	input, err := w.process.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := w.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := w.process.Start(); err != nil {
		return nil, err
	}
	w.input, w.requests, w.answers = input, json.NewEncoder(input), json.NewDecoder(output)
	if err := w.answers.Decode(w); err != nil {
		return nil, w.explain(err)
	}
	if c.identity != "" && w.Identity != c.identity {
		w.close()
		return nil, fmt.Errorf("%s did not load", c.identity)
	}
	return w, w.signal(syscall.SIGSTOP)
}

func firstCores(n int) string {
	var allowed unix.CPUSet
	_ = unix.SchedGetaffinity(0, &allowed) // if it fails, so does taskset
	var cores []string
	for core := 0; len(cores) < min(n, allowed.Count()); core++ {
		if allowed.IsSet(core) {
			cores = append(cores, fmt.Sprint(core))
		}
	}
	return strings.Join(cores, ",")
}

func (w *worker) signal(s syscall.Signal) error { return syscall.Kill(-w.process.Process.Pid, s) }

func (w *worker) ask(r request) (a answer, err error) {
	if err = w.signal(syscall.SIGCONT); err == nil {
		err = w.requests.Encode(r)
	}
	if err == nil {
		err = w.answers.Decode(&a)
	}
	if err != nil {
		return a, w.explain(err)
	}
	return a, w.signal(syscall.SIGSTOP)
}

// explain ends a worker that has failed, and adds the first line of its standard error to err.
func (w *worker) explain(err error) error {
	w.close()
	said, _, _ := strings.Cut(w.errors.String(), "\n")
	return fmt.Errorf("%s: %w: %s", w.name, err, said)
}

// close ends the process, and may be called again. It ignores errors, since ask reports a worker's failures.
func (w *worker) close() {
	if !w.hasEnded() {
		_, _, _ = w.signal(syscall.SIGCONT), w.input.Close(), w.process.Wait()
	}
}

func (w *worker) hasEnded() bool { return w.process.ProcessState != nil }

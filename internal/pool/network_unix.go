//go:build unix

package pool

import (
	"os"
	"sync"
	"syscall"
)

// pollNetwork lets the scheduler look for goroutines whose I/O is ready. It does that only when nothing is runnable, or
// every 10 ms, so runtime.Gosched is not enough. The caller waits on a pipe to which it has just written: the poll that
// finds it finds all others too, in a few microseconds. It reports whether it could.
func pollNetwork() bool {
	if !wakeUp.TryLock() {
		return false
	}
	defer wakeUp.Unlock()
	if wakeUp.conn == nil && wakeUp.open() != nil {
		return false
	}
	wakeUp.written = false
	return wakeUp.conn.Read(wakeUp.step) == nil
}

// wakeUp is opened by the first job that takes every core, and is never closed.
var wakeUp selfPipe

type selfPipe struct {
	sync.Mutex
	conn    syscall.RawConn
	writer  *os.File
	step    func(fd uintptr) (done bool) // bound once, since a method value allocates
	written bool
	token   [1]byte
}

func (p *selfPipe) open() error {
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	p.writer = writer
	p.step = func(fd uintptr) bool {
		if p.written {
			_, _ = syscall.Read(int(fd), p.token[:]) // if it fails, the next poll only ends sooner
			return true
		}
		_, err := p.writer.Write(p.token[:])
		p.written = true
		return err != nil
	}
	p.conn, err = reader.SyscallConn()
	return err
}

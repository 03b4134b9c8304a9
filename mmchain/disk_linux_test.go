package mmchain_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/mmchain"
)

// spillLimit leaves room for only part of the large fixture, on two threads.
var spillLimit = mmchain.MemoryLimit(6 << 20)

// openFilesIn returns the number of the process's files in dir, and their total size.
func openFilesIn(dir string) (n int, bytes int64) {
	for _, link := range must(filepath.Glob("/proc/self/fd/*")) {
		if target, _ := os.Readlink(link); strings.HasPrefix(target, dir) {
			n, bytes = n+1, bytes+must(os.Stat(link)).Size()
		}
	}
	return n, bytes
}

func TestASpillFileGoesWithItsOperator(t *testing.T) {
	setThreads(t, 2)
	dir := must(filepath.EvalSymlinks(diskDir(t)))
	op := large(normal[float64]).fromRows(t, spillLimit, mmchain.SpillDir(dir))
	during, _ := openFilesIn(dir)
	check(t, op.Close())
	if after, _ := openFilesIn(dir); during != 1 || after != 0 {
		t.Errorf("%d files were open, and %d still are", during, after)
	}
}

func TestACancelledReplanLeavesNothingOnDisk(t *testing.T) {
	dir := must(filepath.EvalSymlinks(diskDir(t)))
	op := large(normal[float64]).fromRows(t, mmchain.SpillDir(dir))
	want := chain(t, op)
	expectError(t, op.Replan(endingAfter(t, 15), spillLimit), context.Canceled, "")
	if files, bytes := openFilesIn(dir); files != 1 || bytes != 0 {
		t.Errorf("%d files hold %d bytes", files, bytes)
	}
	check(t, op.Replan(t.Context(), spillLimit))
	expectEqual(t, "afterwards", chain(t, op), want)
}

func TestBadSpillDirectories(t *testing.T) {
	setThreads(t, 2)
	x, absent := large(normal[float64]), filepath.Join(t.TempDir(), "absent")
	_, err := mmchain.FromRows(t.Context(), x.stream(), spillLimit, mmchain.SpillDir(absent))
	expectError(t, err, os.ErrNotExist, absent)

	var fs unix.Statfs_t
	if unix.Statfs("/dev/shm", &fs) != nil || fs.Type != unix.TMPFS_MAGIC {
		t.Skip("/dev/shm is not tmpfs")
	}
	_, err = mmchain.FromRows(t.Context(), x.stream(), spillLimit, mmchain.SpillDir("/dev/shm"))
	expectError(t, err, mmchain.ErrSpillInMemory, "/dev/shm")
	x.fromRows(t, mmchain.SpillDir("/dev/shm")) // which needs no spilling
}

// inChild runs the calling test again in a process of its own, with a directory that holds one saved operator.
// There it calls child. In the parent, it checks that the file is as it was, and returns how the child ended.
func inChild(t *testing.T, child func(dir, path string)) (dir string, ended error) {
	if dir := os.Getenv("BALLAST_TEST_DIR"); dir != "" {
		setThreads(t, 2)
		child(dir, filepath.Join(dir, "x"))
		t.SkipNow()
	}
	dir = diskDir(t)
	path := filepath.Join(dir, "x")
	check(t, small().csr(t).Save(t.Context(), path, nil))
	command := backendtest.Command(t, "-test.run=^"+t.Name()+"$")
	command.Env = append(command.Env, "BALLAST_TEST_DIR="+dir)
	output, err := command.CombinedOutput()
	expectEqual(t, "the earlier file", chain(t, closing(t, must(mmchain.Open[float64](t.Context(), path)))), chain(t, small().fromRows(t)))
	if err != nil {
		return dir, errors.Join(err, errors.New(string(output)))
	}
	return dir, nil
}

// A limit on the size of files makes a write fail part of the way, as a full disk does.
func TestAFullDisk(t *testing.T) {
	dir, err := inChild(t, func(dir, path string) {
		check(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1 << 20, Max: 1 << 20}))
		x := large(normal[float64])
		_, err := mmchain.FromRows(t.Context(), x.stream(), spillLimit, mmchain.SpillDir(dir))
		expectError(t, err, syscall.EFBIG, "spilling to disk")

		op := x.fromRows(t, mmchain.SpillDir(dir))
		want := chain(t, op)
		expectError(t, op.Save(t.Context(), path, nil), syscall.EFBIG, "saving "+path)
		expectError(t, op.Replan(t.Context(), spillLimit), syscall.EFBIG, "spilling to disk")
		expectEqual(t, "afterwards", chain(t, op), want)
		if _, bytes := openFilesIn(must(filepath.EvalSymlinks(dir))); bytes != 0 {
			t.Errorf("the failed writes still take %d bytes", bytes)
		}
	})
	if files := must(os.ReadDir(dir)); err != nil || len(files) != 1 {
		t.Errorf("%v, leaving %v", err, files)
	}
}

func TestAKillDuringASave(t *testing.T) {
	dir, err := inChild(t, func(dir, path string) {
		op := large(normal[float64]).fromRows(t, spillLimit, mmchain.SpillDir(dir), mmchain.Progress(func(s mmchain.Status) {
			if s.Stage == mmchain.Saving && s.Rows > s.Total/2 {
				check(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
			}
		}))
		check(t, op.Save(t.Context(), path, nil))
	})
	files := must(os.ReadDir(dir))
	if err == nil || !strings.Contains(err.Error(), "killed") || len(files) != 2 {
		t.Fatalf("%v, leaving %v; want the file and the temporary one, but no spill file", err, files)
	}
	_, err = mmchain.Open[float64](t.Context(), filepath.Join(dir, files[0].Name()))
	expectError(t, err, mmchain.ErrCorrupt, "truncated")
}

// endsAfter is a context that ends once it has been asked so many times.
type endsAfter struct {
	context.Context
	cancel context.CancelFunc
	left   int
}

func endingAfter(t *testing.T, questions int) *endsAfter {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	return &endsAfter{ctx, cancel, questions}
}

func (c *endsAfter) Err() error {
	if c.left--; c.left < 0 {
		c.cancel()
	}
	return c.Context.Err()
}

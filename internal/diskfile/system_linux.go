package diskfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// inMemory leaves it to the creation of a file to report a directory that it cannot examine.
func inMemory(dir string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(dir, &fs) == nil && (uint32(fs.Type) == unix.TMPFS_MAGIC || uint32(fs.Type) == unix.RAMFS_MAGIC)
}

// ReadAhead asks the system to start fetching part of a file, and does not wait. It is a hint, so it cannot fail.
func ReadAhead(file *os.File, offset, size int64) {
	// Asking for pages that are cached would take a third as long as reading them.
	var last [1]byte
	if n, _ := unix.Preadv2(int(file.Fd()), [][]byte{last[:]}, offset+size-1, unix.RWF_NOWAIT); n == 1 {
		return
	}
	const step = 128 << 10 // the kernel cuts a request to the device's read-ahead size, which is at least this by default
	for end := offset + size; offset < end; offset += step {
		_ = unix.Fadvise(int(file.Fd()), offset, min(step, end-offset), unix.FADV_WILLNEED)
	}
}

package diskfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// inMemory reports whether dir is on tmpfs or ramfs. If it cannot tell, it returns false, and creating the file will
// report the problem.
func inMemory(dir string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(dir, &fs) == nil && (uint32(fs.Type) == unix.TMPFS_MAGIC || uint32(fs.Type) == unix.RAMFS_MAGIC)
}

// ReadAhead says that the file will be read in order, which doubles how far ahead the system fetches it. That is a hint,
// so it cannot fail. Asking for each part by FADV_WILLNEED is slower: it caches the file in small pages.
func ReadAhead(file *os.File) { _ = unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_SEQUENTIAL) }

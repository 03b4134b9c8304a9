// Package diskfile has two ways to create a file safely. [Replace] never leaves a partly written file under its name,
// and [Spill] makes a temporary file that cannot outlive the process.
package diskfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace writes a temporary file beside path, syncs it, and renames it. On failure it leaves path as it was.
// A file that is replaced keeps its permissions and the symbolic links to it. A link to a file that does not exist
// yet stays too, and that file is created.
func Replace(path string, write func(io.Writer) error) error {
	return replace(path, checkReplaceable, write)
}

// replace is [Replace] with the system's check as a parameter, for tests. Before anything is written, check reports
// whether the system would refuse to replace an existing file.
func replace(path string, check func(path string, mode fs.FileMode) error, write func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	earlier, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !earlier.Mode().IsRegular():
		return errors.New("not a regular file")
	default:
		mode = earlier.Mode().Perm()
		if err := check(path, mode); err != nil {
			return err
		}
	}
	if path, err = followLinks(path); err != nil {
		return err
	}
	dir, name := filepath.Split(path)
	file, err := os.OpenFile(fmt.Sprintf("%s.%.40s.partial-%s", dir, name, rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	renamed := false
	defer func() {
		if !renamed {
			_ = file.Close()
			_ = os.Remove(file.Name())
		}
	}()
	if earlier != nil { // the umask may have narrowed the mode
		if err := file.Chmod(mode); err != nil {
			return err
		}
	}
	if err := write(file); err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	renamed = true
	// Syncing the directory makes the rename survive a crash. Errors are ignored, since not every system supports it,
	// and without it a crash still leaves the old file or the new one.
	if folder, err := os.Open(dir + "."); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
	return nil
}

package diskfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// ErrInMemory means that a directory's files would take memory, as those on tmpfs do.
var ErrInMemory = errors.New("the directory is in memory")

// lastingTemp is where Linux keeps temporary files on a disk, even if /tmp is tmpfs.
const lastingTemp = "/var/tmp"

// Spill returns a file in dir that is deleted when it is closed, or when the process ends in any way. An empty dir
// means the system's temporary directory, or /var/tmp if that directory is in memory and TMPDIR is not set.
func Spill(dir string) (*os.File, error) {
	if dir == "" {
		if dir = os.TempDir(); os.Getenv("TMPDIR") == "" && inMemory(dir) {
			dir = lastingTemp
		}
	}
	if inMemory(dir) {
		return nil, fmt.Errorf("spilling to %s would save nothing: %w", dir, ErrInMemory)
	}
	file, err := createVanishing(filepath.Join(dir, "ballast-spill-"+rand.Text()))
	if err != nil {
		return nil, fmt.Errorf("spilling to disk: %w", err)
	}
	ReadAhead(file)
	return file, nil
}

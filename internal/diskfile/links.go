package diskfile

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// mostLinks ends a loop of links. It is the bound of filepath.EvalSymlinks.
const mostLinks = 255

// followLinks returns the name that opening path would reach. Unlike [filepath.EvalSymlinks], it does not need a file
// of that name to exist.
func followLinks(path string) (string, error) {
	for range mostLinks {
		if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, nil // creating a file there reports whatever is wrong with it
		}
		target, err := os.Readlink(path)
		if err != nil {
			return "", err
		}
		// A relative target starts in the folder that really holds the link. Join would go wrong here: it cancels
		// ".." against the name before it, which may itself be a link.
		dir, _ := filepath.Split(path)
		if dir, err = filepath.EvalSymlinks(dir + "."); err != nil {
			return "", err
		}
		switch {
		case filepath.IsAbs(target):
			path = target
		case target != "" && os.IsPathSeparator(target[0]): // on Windows, the root of the link's own drive
			path = filepath.VolumeName(dir) + target
		default:
			path = dir + string(filepath.Separator) + target
		}
	}
	return "", fmt.Errorf("%s: too many symbolic links", path)
}

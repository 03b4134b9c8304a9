package textfile

import (
	"bufio"
	"compress/gzip"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
)

// WriteLines writes each line, which has its own line end, and stops at the first error.
func WriteLines(w io.Writer, lines iter.Seq[[]byte]) error {
	buffered := bufio.NewWriterSize(w, ioBytes)
	for line := range lines {
		if _, err := buffered.Write(line); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// Save makes the file at path hold what write writes, compressed if the name ends in .gz. On failure it leaves
// path as it was. A file that is replaced keeps its permissions and the symbolic links to it.
func Save(path string, write func(io.Writer) error) (err error) {
	switch extension := compression(path); extension {
	case "":
		err = replace(path, write)
	case ".gz":
		err = replace(path, func(w io.Writer) error {
			compressed := gzip.NewWriter(w)
			if err := write(compressed); err != nil {
				return err
			}
			return compressed.Close()
		})
	default:
		err = fmt.Errorf("cannot write %s, only plain text or .gz: %w", extension, errors.ErrUnsupported)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// replace writes a temporary file beside path, and renames it.
func replace(path string, write func(io.Writer) error) (err error) {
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
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	dir, _ := filepath.Split(path)
	file, err := os.OpenFile(dir+".ballast-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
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
	return os.Rename(file.Name(), path)
}

package textfile

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/ballast/ballast/internal/diskfile"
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
	switch extension := Compression(path); extension {
	case "":
		err = diskfile.Replace(path, write)
	case ".gz":
		err = diskfile.Replace(path, func(w io.Writer) error {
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

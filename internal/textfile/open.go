package textfile

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Load calls read on the file at path, and names the file in its error.
func Load[V any](path string, read func(*os.File) (V, error)) (none V, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return none, err
	}
	defer func() { _ = file.Close() }()
	// A compressed file cut to nothing would otherwise pass for an empty text.
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() == 0 && Compression(path) != "" {
		return none, fmt.Errorf("%s: an empty file is no %s stream: %w", path, Compression(path), io.ErrUnexpectedEOF)
	}
	value, err := read(file)
	if err != nil {
		return none, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

// Compression returns the extension of a name that promises compressed content, or "".
func Compression(path string) string {
	switch extension := strings.ToLower(filepath.Ext(path)); extension {
	case ".gz", ".bz2", ".xz", ".zst", ".zip":
		return extension
	}
	return ""
}

package npy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
)

// source is an input that holds one array or an archive.
type source struct {
	*config
	r io.Reader
	// whole is the rest of r if that can seek, as a file or a bytes.Reader can. Its size is then known.
	whole *io.SectionReader
	// isFile says that the caller has asked for a whole file, so nothing may follow an array.
	isFile bool
}

// An input calls use with a source that is open. It puts errors in their final form.
type input func(use func(*source) error) error

func fromReader(r io.Reader, options []Option) input {
	return func(use func(*source) error) error { return named("", withSource(r, false, options, use)) }
}

func fromPath(path string, options []Option) input {
	return func(use func(*source) error) error {
		file, err := os.Open(path)
		if err != nil {
			return named("", err)
		}
		defer func() { _ = file.Close() }() // it was only read
		return named(path+": ", withSource(file, true, options, use))
	}
}

func named(prefix string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("npy: %s%w", prefix, err)
}

func withSource(r io.Reader, isFile bool, options []Option, use func(*source) error) error {
	c, err := newConfig(options)
	if err != nil {
		return err
	}
	if r == nil {
		return errors.New("the reader is nil")
	}
	s := &source{config: c, r: r, isFile: isFile}
	file, ok := r.(seekable)
	if !ok {
		return use(s)
	}
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil { // as on a pipe
		return use(s)
	}
	end, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	s.whole = io.NewSectionReader(file, start, max(end-start, 0))
	s.r = s.whole
	err = use(s)
	// Like a stream, it is left after what has been read.
	read, _ := s.whole.Seek(0, io.SeekCurrent)
	_, seekErr := file.Seek(start+read, io.SeekStart)
	return cmp.Or(err, seekErr)
}

type seekable interface {
	io.ReaderAt
	io.Seeker
}

// open returns the one array that the source holds, or else its archive.
func (s *source) open() (*array, *archive, error) {
	start := make([]byte, len(magic))
	n, err := io.ReadFull(s.r, start)
	switch start = start[:n]; {
	case errors.Is(err, io.EOF):
		return nil, nil, fmt.Errorf("%w: it is empty (%w)", io.ErrUnexpectedEOF, io.EOF)
	case err != nil && !errors.Is(err, io.ErrUnexpectedEOF):
		return nil, nil, err
	case bytes.HasPrefix([]byte(magic), start):
		a, err := s.openArray()
		return a, nil, err
	case bytes.HasPrefix(start, []byte("PK")):
		z, err := s.openArchive(start)
		return nil, z, err
	case start[0] == 0x80:
		return nil, nil, fmt.Errorf("%w: it is a Python pickle, which is never read; write it with np.save", ErrFormat)
	}
	return nil, nil, fmt.Errorf("%w: it is no .npy or .npz file, since it starts with %q", ErrFormat, start)
}

func (s *source) openArray() (*array, error) {
	h, headerBytes, err := readHeader(s.r)
	a := &array{header: h, r: s.r, held: unknown, mustEnd: s.isFile}
	if s.whole != nil {
		a.whole, a.held, a.isHeld = s.whole, s.whole.Size()-int64(len(magic))-headerBytes, true
	}
	return a, err
}

// withDense calls use with the source's array, or with the chosen one of its archive.
func (s *source) withDense(use func(*array) error) error {
	switch a, z, err := s.open(); {
	case err != nil:
		return err
	case z != nil:
		name, err := z.choose()
		if err != nil {
			return err
		}
		return z.withArray(name, use)
	case s.hasName:
		return fmt.Errorf("%w: it is a single array, and not an .npz archive with one named %q", os.ErrNotExist, s.name)
	default:
		return use(a)
	}
}

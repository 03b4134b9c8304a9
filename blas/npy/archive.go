package npy

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"
)

// archive is an .npz file: a zip of .npy files.
type archive struct {
	*config
	size     int64
	names    []string // in the archive's order
	members  map[string]*zip.File
	expanded int64 // the bytes of the compressed members that have been opened
}

// openArchive is given the bytes that have already been read.
func (s *source) openArchive(start []byte) (*archive, error) {
	whole := s.whole
	if whole == nil { // a zip's directory is at its end
		all, err := io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(start), s.r), min(s.maxExpandedBytes, math.MaxInt64-1)+1))
		if err != nil {
			return nil, err
		}
		if int64(len(all)) > s.maxExpandedBytes {
			return nil, fmt.Errorf("%w: an archive on a stream is held in memory, but the MaxExpandedBytes option allows %d bytes", ErrTooLarge, s.maxExpandedBytes)
		}
		whole = io.NewSectionReader(bytes.NewReader(all), 0, int64(len(all)))
	}
	directory, err := zip.NewReader(whole, whole.Size())
	if err != nil {
		return nil, fmt.Errorf("%w: the archive is cut short or damaged: %w", ErrFormat, err)
	}
	directory.RegisterDecompressor(zip.Deflate, flate.NewReader) // which is faster than the standard library's
	z := &archive{config: s.config, size: whole.Size(), members: map[string]*zip.File{}}
	for _, member := range directory.File {
		// The Finder's archives have a shadow of each file. Of two members with one name, NumPy takes the later.
		if name, isArray := strings.CutSuffix(member.Name, ".npy"); isArray && !strings.HasPrefix(name, "__MACOSX/") {
			if z.members[name] == nil {
				z.names = append(z.names, name)
			}
			z.members[name] = member
		}
	}
	return z, nil
}

func (z *archive) has(name string) bool { return z.members[name] != nil }

func (z *archive) isSparse() bool { return z.has("format") && z.has("shape") && z.has("data") }

// listed returns the names for a message.
func (z *archive) listed() string {
	const most = 20
	if len(z.names) > most {
		return fmt.Sprintf("%.50q and %d more", z.names[:most], len(z.names)-most)
	}
	return fmt.Sprintf("%.50q", z.names)
}

// choose returns the name of the dense array to read.
func (z *archive) choose() (string, error) {
	switch {
	case z.hasName:
		return z.name, nil
	case z.isSparse():
		return "", fmt.Errorf("%w: it holds a sparse matrix, which is for ReadSparse", errors.ErrUnsupported)
	case len(z.names) == 0:
		return "", fmt.Errorf("%w: the archive has no arrays", fs.ErrNotExist)
	case len(z.names) > 1:
		return "", fmt.Errorf("%w: the archive has the arrays %s; choose one with the Name option", ErrAmbiguous, z.listed())
	}
	return z.names[0], nil
}

// withArray calls use with an array that counts against the limit on expansion.
func (z *archive) withArray(name string, use func(*array) error) error {
	member := z.members[name]
	if member == nil {
		return fmt.Errorf("%w: the archive has no array %q, only %s", fs.ErrNotExist, name, z.listed())
	}
	if size := member.UncompressedSize64; member.Method != zip.Store {
		if size > uint64(z.maxExpandedBytes-z.expanded) {
			return fmt.Errorf("%w: with %q the archive expands to %.0f bytes, but the MaxExpandedBytes option allows %d",
				ErrTooLarge, name, float64(z.expanded)+float64(size), z.maxExpandedBytes)
		}
		z.expanded += int64(size)
	}
	return z.withMember(name, use)
}

func (z *archive) withMember(name string, use func(*array) error) (err error) {
	defer func() {
		_, isCorrupt := errors.AsType[flate.CorruptInputError](err)
		if isCorrupt || errors.Is(err, zip.ErrChecksum) || errors.Is(err, zip.ErrFormat) {
			err = fmt.Errorf("%w: the archive is damaged: %w", ErrFormat, err)
		}
		if err != nil {
			err = fmt.Errorf("array %.50q: %w", name, err)
		}
	}()
	const encrypted = 1
	member := z.members[name]
	isStored, size := member.Method == zip.Store, int64(min(member.UncompressedSize64, math.MaxInt64))
	switch {
	case member.Flags&encrypted != 0:
		return fmt.Errorf("%w: it is encrypted", errors.ErrUnsupported)
	case !slices.Contains([]uint16{zip.Store, zip.Deflate}, member.Method):
		return fmt.Errorf("%w: it is compressed by zip's method %d, and not deflated", errors.ErrUnsupported, member.Method)
	case isStored && size > z.size:
		return fmt.Errorf("%w: it claims %d bytes, but the archive has %d", io.ErrUnexpectedEOF, size, z.size)
	}
	r, err := member.Open() // which fails if the member outgrows its stated size, and checks its sum at its end
	if err != nil {
		return fmt.Errorf("%w: %w", ErrFormat, err)
	}
	defer func() { _ = r.Close() }() // it was only read
	start := make([]byte, len(magic))
	if err := readFull(r, start); err != nil {
		return err
	}
	if string(start) != magic {
		return fmt.Errorf("%w: it is no .npy file, since it starts with %q", ErrFormat, start)
	}
	h, headerBytes, err := readHeader(r)
	if err != nil {
		return err
	}
	return use(&array{header: h, r: r, held: size - int64(len(magic)) - headerBytes, isHeld: isStored, mustEnd: true})
}

package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math/bits"
	"strings"
)

// Part is the lines of a plain text that begin in one of several equal ranges of its bytes.
type Part struct {
	file       io.ReaderAt
	start, end int64
}

// IsPlain reports whether a file is not compressed, archived or UTF-16, so that it can be read from any line on.
func IsPlain(file io.ReaderAt) (bool, error) {
	start := make([]byte, signatureBytes)
	n, err := file.ReadAt(start, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	start = start[:n]
	isUTF16 := bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff"))
	return !isUTF16 && containerOf(start) == "", err
}

// Cut divides a file's bytes into count equal ranges, and returns the lines that start in the range of the given index.
// It reads only as much as it needs to find the line ends at the two bounds.
//
// If a line that crosses a bound is longer than MaxLineBytes, the part in which it starts includes enough of it to fail
// with that error.
func (c Config) Cut(file io.ReaderAt, size int64, index, count int) (p Part, err error) {
	bound := func(i int) int64 {
		high, low := bits.Mul64(uint64(size), uint64(i))
		at, _ := bits.Div64(high, low, uint64(count))
		return int64(at)
	}
	from, to := bound(index), bound(index+1)
	p.file = file
	if p.start, err = lineStart(file, from, to); err != nil || p.start >= to {
		return Part{file: file}, err
	}
	p.end, err = lineStart(file, to, to+min(int64(c.MaxLineBytes), size)+2)
	return p, err
}

// lineStart returns the first offset, at or after at, where a line starts or the file ends. It gives up at limit, and
// returns that.
func lineStart(file io.ReaderAt, at, limit int64) (int64, error) {
	if at == 0 {
		return 0, nil
	}
	r := bufio.NewReader(io.NewSectionReader(file, at-1, limit-at+2))
	for ; at < limit; at++ {
		next, err := r.Peek(2)
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return 0, err
		case len(next) == 0:
			return at - 1, nil
		case isLineEnd(next[0]):
			return at - 1 + int64(pastLineEnd(next, 0)), nil
		}
		_, _ = r.Discard(1) // it has been peeked
	}
	return limit, nil
}

// Reader returns the part's text. Any part but the first gets a blank line in front, so that its first bytes cannot be
// mistaken for a byte-order mark or the signature of a compressed file.
func (p Part) Reader() io.Reader {
	text := io.NewSectionReader(p.file, p.start, p.end-p.start)
	if p.start == 0 {
		return text
	}
	return io.MultiReader(strings.NewReader("\n"), text)
}

// LineInFile turns a line number in [Part.Reader] into one in the file, by reading all that precedes the part.
func (p Part) LineInFile(line int) (int, error) {
	if p.start == 0 {
		return line, nil
	}
	buffer, before, afterCR := make([]byte, ioBytes), io.NewSectionReader(p.file, 0, p.start), false
	for {
		n, err := before.Read(buffer)
		text := buffer[:n]
		line += bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
		if afterCR && bytes.HasPrefix(text, []byte("\n")) {
			line--
		}
		if afterCR = bytes.HasSuffix(text, []byte("\r")); errors.Is(err, io.EOF) {
			return line - 1, nil
		} else if err != nil {
			return 0, err
		}
	}
}

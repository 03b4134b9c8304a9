package textfile

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ioBytes is the size of a read or a write.
const ioBytes = 64 << 10

// decode returns the UTF-8 text in source.
func decode(source io.Reader) (_ io.Reader, err error) {
	outer, source := identify(source, ioBytes)
	switch outer {
	case "":
		return asUTF8(source), nil
	case gzipped:
		if source, err = gzip.NewReader(source); err != nil {
			return nil, err
		}
	case bzipped:
		source = bzip2.NewReader(source)
	default:
		return nil, unsupported(outer)
	}
	inner, source := identify(source, signatureBytes)
	if inner != "" {
		return nil, unsupported(inner + " inside " + outer)
	}
	return asUTF8(source), nil
}

func asUTF8(text io.Reader) io.Reader {
	return transform.NewReader(text, unicode.BOMOverride(transform.Nop))
}

// identify peeks at source to name its container, as [containerOf] does. whole still yields every byte of source.
func identify(source io.Reader, bufferBytes int) (container string, whole io.Reader) {
	buffered := bufio.NewReaderSize(source, bufferBytes)
	start, err := buffered.Peek(signatureBytes)
	if err != nil { // the source has ended or failed: replay that error, since a second Read might not repeat it
		return containerOf(start), io.MultiReader(bytes.NewReader(start), ended{err})
	}
	return containerOf(start), buffered
}

func unsupported(container string) error {
	return fmt.Errorf("the input is %s, but only plain text, gzip and bzip2 can be read; unpack it first: %w", container, errors.ErrUnsupported)
}

// ended is a reader that has only an error left.
type ended struct{ err error }

func (e ended) Read([]byte) (int, error) { return 0, e.err }

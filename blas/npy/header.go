package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// A .npy file has this magic, two bytes of version, the length of its header, the header, and then the elements. The header is a
// Python dictionary, such as {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }.
const magic = "\x93NUMPY"

// header describes an array.
type header struct {
	descr     string // NumPy's code for the type, such as "<f8"; or "structured"
	isFortran bool   // the elements go column by column
	shape     []int
}

// Writers other than NumPy differ in the order of the keys, in quotes, spaces and commas. Python 2 put an L after a length.
var (
	descrPattern   = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|[\[(])`)
	fortranPattern = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)\b`)
	shapePattern   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(\s*((?:\d+L?\s*,\s*)*(?:\d+L?\s*)?)\)`)
	digitsPattern  = regexp.MustCompile(`\d+`)
)

const structured = "structured"

// readHeader reads what follows the magic, and returns how many bytes that was.
func readHeader(r io.Reader) (h header, bytes int64, err error) {
	var start [6]byte // the version, and a length of two or four bytes
	if err := readFull(r, start[:2]); err != nil {
		return h, 0, err
	}
	major, startBytes := start[0], 6
	if major == 1 {
		startBytes = 4
	} else if major != 2 && major != 3 {
		return h, 0, fmt.Errorf("%w: the format version is %d, and not 1, 2 or 3", errors.ErrUnsupported, major)
	}
	if err := readFull(r, start[2:startBytes]); err != nil {
		return h, 0, err
	}
	// Only a structured type needs more than some hundred bytes, and its start shows what it is.
	const mostBytes = 1 << 16
	length := int64(binary.LittleEndian.Uint32(start[2:]))
	text, err := io.ReadAll(io.LimitReader(r, min(length, mostBytes)))
	switch descr := descrPattern.FindSubmatch(text); {
	case err != nil:
		return h, 0, err
	case int64(len(text)) < min(length, mostBytes):
		return h, 0, fmt.Errorf("%w: it ends inside its header", io.ErrUnexpectedEOF)
	case length > mostBytes && descr != nil && descr[1] == nil:
		return h, 0, errStructured
	case length > mostBytes:
		return h, 0, fmt.Errorf("%w: its header claims %d bytes", ErrFormat, length)
	}
	h, err = parseHeader(string(text))
	return h, int64(startBytes) + length, err
}

func parseHeader(text string) (h header, err error) {
	descr, fortran, shape := descrPattern.FindStringSubmatch(text), fortranPattern.FindStringSubmatch(text), shapePattern.FindStringSubmatch(text)
	if descr == nil || fortran == nil || shape == nil {
		return h, fmt.Errorf("%w: its header lacks a sound descr, fortran_order or shape: %.100q", ErrFormat, strings.TrimSpace(text))
	}
	if h.descr, h.isFortran = descr[1], fortran[1] == "True"; h.descr == "" {
		h.descr = structured
	}
	for _, digits := range digitsPattern.FindAllString(shape[1], -1) {
		length, err := strconv.Atoi(digits)
		if err != nil {
			return h, fmt.Errorf("%w: its header claims a dimension of %.30s", ErrTooLarge, digits)
		}
		h.shape = append(h.shape, length)
	}
	return h, nil
}

// dims returns those of the array as a matrix. A vector is a column, and a scalar is 1×1.
func (h *header) dims() (rows, cols int, err error) {
	if len(h.shape) > 2 {
		return 0, 0, fmt.Errorf("%w: the array has %d dimensions, %s, but a matrix has two; reshape it", errors.ErrUnsupported, len(h.shape), tuple(h.shape))
	}
	padded := append(h.shape[:len(h.shape):len(h.shape)], 1, 1)
	return padded[0], padded[1], nil
}

// tuple formats a shape as Python does.
func tuple(shape []int) string {
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ")
	if len(shape) == 1 {
		text += ","
	}
	return "(" + text + ")"
}

// encode returns all that comes before the elements, in version 1. It is padded so that they start at a multiple of 64 bytes.
func (h *header) encode() []byte {
	const before, alignment = len(magic) + 4, 64
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", h.descr, tuple(h.shape))
	text += strings.Repeat(" ", -(before+len(text)+1)&(alignment-1)) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text))), text...)
}

// readFull fills dst. Unlike io.ReadFull, it keeps an error that comes with the last bytes, as a decompressor's checksum may.
func readFull(r io.Reader, dst []byte) (err error) {
	for len(dst) > 0 && err == nil {
		var n int
		n, err = r.Read(dst)
		dst = dst[n:]
	}
	switch isEnd := errors.Is(err, io.EOF); {
	case isEnd && len(dst) == 0:
		return nil
	case isEnd || errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%w: it is cut short", io.ErrUnexpectedEOF)
	}
	return err
}

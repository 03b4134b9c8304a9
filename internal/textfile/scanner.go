package textfile

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// Scanner splits whole lines into fields, which are separated by spaces and tabs.
// A field is a view of the reader's buffer: copy it to keep it.
type Scanner struct {
	text    []byte
	at      int
	lines   int // begun so far
	comment byte
}

// NextLine moves to the next line, past any fields left on this one, and reports whether there is one.
func (s *Scanner) NextLine() bool {
	text, at := s.text, s.at
	if s.lines > 0 {
		for at < len(text) && !isLineEnd(text[at]) {
			at++
		}
		at = pastLineEnd(text, at)
	}
	if s.at = at; at == len(text) {
		return false
	}
	s.lines++
	return true
}

// Field returns the line's next field, or "" at its end or at a comment.
func (s *Scanner) Field() string {
	text, start := s.text, uint(s.at)
	length := uint(len(text))
	for start < length && isSpace(text[start]) {
		start++
	}
	// This is the readers' innermost loop. It skips eight bytes at a time while none can end the field. Its own
	// conditions keep it within text, so it uses unsafe to avoid a second bounds check.
	base, end := unsafe.Pointer(unsafe.SliceData(text)), start
	for ; end < length; end++ {
		for ; end+8 < length; end += 8 {
			if low := lowBytes(binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(base, end))[:])); low != 0 {
				end += uint(bits.TrailingZeros64(low)) / 8
				break
			}
		}
		if b := *(*byte)(unsafe.Add(base, end)); isSpace(b) || isLineEnd(b) || b == s.comment {
			break
		}
	}
	if s.at = int(end); end == start {
		return ""
	}
	return unsafe.String((*byte)(unsafe.Add(base, start)), end-start)
}

// lowBytes finds the first byte of a little-endian word that is below '&', and sets that byte's top bit in the result.
// Spaces, line ends and comment marks are below '&', and digits, signs and letters are not. Higher bits mean nothing.
func lowBytes(word uint64) uint64 {
	const ones = 0x0101010101010101
	return (word - '&'*ones) &^ word & (0x80 * ones)
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' }

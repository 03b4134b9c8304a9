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
	text, start := s.text, s.at
	for start < len(text) && isSpace(text[start]) {
		start++
	}
	end := start
	for end < len(text) {
		if end+8 <= len(text) {
			low := lowBytes(binary.LittleEndian.Uint64(text[end:]))
			if low == 0 {
				end += 8
				continue
			}
			end += bits.TrailingZeros64(low) / 8
		}
		if b := text[end]; isSpace(b) || isLineEnd(b) || b == s.comment {
			break
		}
		end++
	}
	s.at = end
	return view(text[start:end])
}

// lowBytes marks, in its top bit, the first byte of a word that is below '&', as all separators are. Digits, signs and
// letters are not. The marks of later bytes mean nothing.
func lowBytes(word uint64) uint64 {
	const ones = 0x0101010101010101
	return (word - '&'*ones) &^ word & (0x80 * ones)
}

func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

func isSpace(b byte) bool { return b == ' ' || b == '\t' }

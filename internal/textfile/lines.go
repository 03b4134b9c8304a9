package textfile

import "bytes"

// A line ends in LF, CRLF, CR or the end of the input.
func isLineEnd(b byte) bool { return b == '\n' || b == '\r' }

// pastLineEnd returns the position after the line end that starts at text[at], or after the text.
func pastLineEnd(text []byte, at int) int {
	if at+1 < len(text) && text[at] == '\r' && text[at+1] == '\n' {
		return at + 2
	}
	return min(at+1, len(text))
}

// cutLines splits text after the first line end at or beyond text[from].
func cutLines(text []byte, from int) (lines, rest []byte) {
	at := min(from, len(text))
	for at < len(text) && !isLineEnd(text[at]) {
		at++
	}
	at = pastLineEnd(text, at)
	return text[:at], text[at:]
}

// wholeLines returns the length of text up to and including its last line end.
func wholeLines(text []byte) int {
	lineFeed := bytes.LastIndexByte(text, '\n') + 1
	return lineFeed + bytes.LastIndexByte(text[lineFeed:], '\r') + 1
}

// findLongLine returns the start of the first line of more than limit bytes, or -1.
func findLongLine(text []byte, limit int) int {
	for start := 0; len(text)-start > limit; {
		last := start + limit
		for last >= start && !isLineEnd(text[last]) {
			last--
		}
		if last < start {
			return start
		}
		start = last + 1
	}
	return -1
}

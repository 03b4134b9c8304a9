package textfile

import (
	"bytes"
	"math"
)

// longLineBytes is the length from which an unfinished line is looked at, before more of it is read.
const longLineBytes = 1 << 20

// longLine keeps a line from taking memory in vain: for a comment, or after a fault.
type longLine struct {
	dropped   int // bytes of its comment, which still count towards its length
	nextCheck int
}

// shorten takes the start of a line, and returns what must be kept of it. If that already has a fault, it returns the
// error too. It looks at lengths that grow fourfold, so a good line is parsed less than three times over.
func (l *longLine) shorten(r *Reader, text []byte) ([]byte, error) {
	if len(text) <= longLineBytes {
		return text, nil
	}
	if comment := bytes.IndexByte(text, r.config.Comment); comment >= 0 {
		keep := max(comment+1, longLineBytes) // a banner looks like a comment
		l.dropped, text = l.dropped+len(text)-keep, text[:keep]
	}
	if len(text) < l.nextCheck || r.findFault == nil {
		return text, nil
	}
	l.nextCheck = 4 * min(len(text), math.MaxInt/4)
	wholeFields := text[:bytes.LastIndexAny(text, " \t")+1]
	if err := r.findFault(wholeFields); err != nil {
		return wholeFields, err
	}
	return text, nil
}

package textfile_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/tests/filetest"
	"github.com/ballast/ballast/internal/tests/proptest"
	"github.com/ballast/ballast/internal/textfile"
)

// lister writes out each line's fields.
type lister struct{ onParse func() }

func (lister) Fits(*strings.Builder) bool { return true }

func (l lister) Parse(lines *textfile.Scanner, out *strings.Builder) error {
	if out.Reset(); l.onParse != nil {
		l.onParse()
	}
	for lines.NextLine() {
		for field := lines.Field(); field != ""; field = lines.Field() {
			out.WriteString("<" + field + ">")
		}
		out.WriteString(";")
	}
	return nil
}

func (l lister) list(r io.Reader, config textfile.Config) (_ string, line int, _ error) {
	var all strings.Builder
	text := textfile.NewReader(r, config)
	for part, err := range textfile.Parse(text, l) {
		if err != nil {
			return all.String(), text.Line(), err
		}
		all.WriteString(part.String())
	}
	return all.String(), text.Line(), nil
}

func TestLinesAndFieldsMatchRegularExpressions(t *testing.T) {
	lineEnd, field := regexp.MustCompile("\r\n|\r|\n"), regexp.MustCompile("[^ \t]+")
	words := rapid.SampledFrom([]string{"\n", "\r", "\r\n", " ", "\t", "#", "%", "\x00", "!", "é", "1", "-0.123456789"})
	proptest.Property(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(words, 0, 60).Draw(t, "text"), "")
		limit := rapid.IntRange(1, 60).Draw(t, "limit")
		lines := lineEnd.Split(text, -1)
		want, wantLine, wantErr := "", 0, error(nil)
		for i, line := range lines {
			if i == len(lines)-1 && line == "" {
				break
			}
			if wantLine++; len(line) > limit {
				wantErr = bufio.ErrTooLong
				break
			}
			line, _, _ = strings.Cut(line, "#")
			for _, f := range field.FindAllString(line, -1) {
				want += "<" + f + ">"
			}
			want += ";"
		}
		for _, size := range filetest.PieceSizes {
			got, line, err := lister{}.list(strings.NewReader(text), textfile.Config{Comment: '#', MaxLineBytes: limit, PieceBytes: size})
			if got != want || line != max(wantLine, 1) || !errors.Is(err, wantErr) {
				t.Fatalf("pieces of %d: got %q, line %d, %v; want %q, line %d, %v", size, got, line, err, want, wantLine, wantErr)
			}
		}
	})
}

func TestEndlessLineIsRefused(t *testing.T) {
	config := textfile.NewConfig('#')
	config.MaxLineBytes = 1 << 20
	source := &io.LimitedReader{R: io.MultiReader(strings.NewReader("a\n"), filetest.Repeat("1:2 3:4 5:6 ")), N: 2 << 20}
	if got, line, err := (lister{}).list(source, config); got != "<a>;" || line != 2 || !errors.Is(err, bufio.ErrTooLong) || source.N == 0 {
		t.Errorf("got %q, line %d, %v, with %d bytes unread", got, line, err, source.N)
	}
}

func TestADroppedCommentStillCountsTowardsItsLine(t *testing.T) {
	config := textfile.NewConfig('#')
	config.MaxLineBytes = 9 << 20
	for length, want := range map[int]string{config.MaxLineBytes: "<a>;<b>;<c>;", config.MaxLineBytes + 1: "<a>;"} {
		for _, end := range []string{"\n", "\r\n"} {
			got, _, err := lister{}.list(strings.NewReader("a"+end+"b #"+strings.Repeat("x", length-3)+end+"c"), config)
			if got != want || errors.Is(err, bufio.ErrTooLong) != (length > config.MaxLineBytes) {
				t.Errorf("a line of %d bytes gave %q and %v", length, got, err)
			}
		}
	}
}

const twoLines, twoLinesListed = "one 1\ntwo 2\n", "<one><1>;<two><2>;"

const twoLinesInBzip2 = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x8c\x57\x1f\x84\x00\x00\x04\xd9\x80\x00\x10\x40" +
	"\x00\x30\x00\x02\x01\x84\x80\x20\x00\x21\xa1\xa6\x4d\x08\x32\x62\x09\xd6\x83\xc9\xc2\x78\xbb\x92\x29\xc2\x84\x84\x62\xb8\xfc\x20"

func TestDamagedStreamsAreErrors(t *testing.T) {
	config := textfile.NewConfig('#')
	for _, whole := range []string{filetest.Gzip(twoLines), twoLinesInBzip2} {
		if got, _, err := (lister{}).list(strings.NewReader(whole), config); got != twoLinesListed || err != nil {
			t.Errorf("%q: got %q, %v", whole, got, err)
		}
		for at := 3; at < len(whole); at++ {
			if got, _, err := (lister{}).list(strings.NewReader(whole[:at]), config); err == nil {
				t.Errorf("%q: got %q", whole[:at], got)
			}
			flipped := []byte(whole)
			flipped[at] ^= 0x10 // harmless in a time stamp or padding
			if got, _, err := (lister{}).list(strings.NewReader(string(flipped)), config); err == nil && got != twoLinesListed {
				t.Errorf("%q: got %q", flipped, got)
			}
		}
	}
}

// failsOnce is a reader that looks properly ended after its failure.
type failsOnce struct{ err error }

func (f *failsOnce) Read([]byte) (n int, err error) {
	err, f.err = f.err, io.EOF
	return 0, err
}

func TestFailureOfTheSourceHidesTheUnfinishedLine(t *testing.T) {
	for _, broken := range []error{errors.New("cable unplugged"), io.ErrUnexpectedEOF, fmt.Errorf("connection lost: %w", io.EOF)} {
		for at := range len(twoLines) + 1 {
			source := io.MultiReader(iotest.OneByteReader(strings.NewReader(twoLines[:at])), &failsOnce{broken})
			got, line, err := lister{}.list(source, textfile.NewConfig('#'))
			if whole := strings.Count(twoLines[:at], "\n"); !errors.Is(err, broken) || line != whole+1 || got != twoLinesListed[:9*whole] {
				t.Errorf("after %d bytes: got %q, line %d, %v", at, got, line, err)
			}
		}
	}
}

func TestPiecesAreParsedByAsManyThreadsAsAreSet(t *testing.T) {
	filetest.EachThreadCount(func(threads int) {
		var active atomic.Int32
		var overlapped, exceeded atomic.Bool
		l := lister{func() {
			defer active.Add(-1)
			n := int(active.Add(1))
			overlapped.CompareAndSwap(false, n > 1)
			exceeded.CompareAndSwap(false, n > threads)
			if threads > 1 && !overlapped.Load() {
				time.Sleep(20 * time.Millisecond)
			}
		}}
		_, _, err := l.list(strings.NewReader(strings.Repeat(strings.Repeat("x", 999)+"\n", 4000)), textfile.NewConfig('#'))
		if err != nil || exceeded.Load() || overlapped.Load() != (threads > 1) {
			t.Errorf("%d threads: overlapped %v, exceeded %v, %v", threads, overlapped.Load(), exceeded.Load(), err)
		}
	})
}

func TestSourceStaysInItsSynctestBubble(t *testing.T) {
	pool.SetThreads(3)
	defer pool.SetThreads(0)
	synctest.Test(t, func(t *testing.T) {
		const lines = 1000
		r, w := io.Pipe()
		go func() {
			for range lines {
				time.Sleep(time.Second)
				_, _ = fmt.Fprintf(w, "%1000s\n", "x")
			}
			_ = w.Close()
		}()
		if _, line, err := (lister{}).list(r, textfile.NewConfig('#')); line != lines || err != nil {
			t.Errorf("got %d lines, %v", line, err)
		}
	})
}

package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"github.com/ballast/ballast/mmchain"
)

// bar shows the progress of a stage that takes long. On a terminal it redraws one line, and in a log it adds lines.
type bar struct {
	out      io.Writer
	terminal bool

	mu    sync.Mutex
	next  time.Time // zero between stages
	drawn int       // the width of the line on the terminal
}

func newBar(out io.Writer) *bar {
	file, ok := out.(*os.File)
	return &bar{out: out, terminal: ok && term.IsTerminal(int(file.Fd()))}
}

func (b *bar) report(s mmchain.Status) {
	if s.Done {
		b.erase()
		return
	}
	first, between := 5*time.Second, 5*time.Second
	if b.terminal {
		first, between = 400*time.Millisecond, 100*time.Millisecond
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch now := time.Now(); {
	case b.next.IsZero():
		b.next = now.Add(first)
	case now.After(b.next):
		b.next = now.Add(between)
		b.draw(barText(s))
	}
}

func barText(s mmchain.Status) string {
	const width = 30
	if s.Total == 0 {
		return fmt.Sprintf("%s %s rows", s.Stage, humanize.Comma(int64(s.Rows)))
	}
	done := float64(s.Rows) / float64(s.Total)
	return fmt.Sprintf("%s [%-*s] %3.0f%% of %s rows", s.Stage, width, strings.Repeat("#", int(done*width)), 100*done, humanize.Comma(int64(s.Total)))
}

func (b *bar) draw(text string) {
	if !b.terminal {
		_, _ = fmt.Fprintln(b.out, text)
		return
	}
	_, _ = fmt.Fprint(b.out, "\r", text)
	b.drawn = len(text)
}

func (b *bar) erase() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.drawn > 0 {
		_, _ = fmt.Fprintf(b.out, "\r%*s\r", b.drawn, "")
	}
	b.next, b.drawn = time.Time{}, 0
}

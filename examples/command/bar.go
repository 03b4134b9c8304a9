package command

import (
	"cmp"
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/ballast/ballast/mmchain"
)

// patience is how long a stage runs before it gets a bar.
const patience = time.Second

// bar shows the progress of each stage that takes long. Failing to draw it does not matter.
type bar struct {
	out io.Writer

	mu      sync.Mutex
	started time.Time // zero between stages
	drawn   *progressbar.ProgressBar
}

func (b *bar) report(s mmchain.Status) {
	if s.Done {
		b.erase()
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.started.IsZero():
		b.started = time.Now()
	case b.drawn == nil && time.Since(b.started) > patience:
		const unknown = -1
		b.drawn = progressbar.NewOptions(cmp.Or(s.Total, unknown), progressbar.OptionSetWriter(b.out),
			progressbar.OptionSetDescription(string(s.Stage)), progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionThrottle(patience/4))
	}
	if b.drawn != nil {
		_ = b.drawn.Set(s.Rows)
	}
}

func (b *bar) erase() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.drawn != nil {
		_ = b.drawn.Clear()
	}
	b.started, b.drawn = time.Time{}, nil
}

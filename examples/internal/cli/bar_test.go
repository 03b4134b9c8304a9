package cli

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ballast/ballast/mmchain"
)

func TestBarShowsOnlyLongWork(t *testing.T) {
	const half = "passing [###############               ]  50% of 2,000 rows"
	for terminal, want := range map[bool]string{false: half + "\n", true: "\r" + half + "\r" + strings.Repeat(" ", len(half)) + "\r"} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			b := &bar{out: &out, terminal: terminal}
			for _, pause := range []time.Duration{time.Millisecond, time.Minute, time.Millisecond} {
				b.report(mmchain.Status{Stage: mmchain.Passing, Rows: 1, Total: 2000})
				time.Sleep(pause)
				b.report(mmchain.Status{Stage: mmchain.Passing, Rows: 1000, Total: 2000})
				b.report(mmchain.Status{Stage: mmchain.Passing, Rows: 2000, Total: 2000, Done: true})
			}
			if out.String() != want {
				t.Errorf("got %q, want %q", &out, want)
			}
		})
	}
}

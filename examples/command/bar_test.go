package command

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ballast/ballast/mmchain"
)

func TestBarShowsOnlyLongWork(t *testing.T) {
	for total, want := range map[int]string{2000: "50%", 0: "1000"} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			b := &bar{out: &out}
			for _, pause := range []time.Duration{time.Millisecond, time.Minute, time.Millisecond} {
				out.Reset()
				b.report(mmchain.Status{Stage: mmchain.Passing, Rows: 1, Total: total})
				time.Sleep(pause)
				b.report(mmchain.Status{Stage: mmchain.Passing, Rows: 1000, Total: total})
				b.report(mmchain.Status{Stage: mmchain.Passing, Rows: 2000, Total: 2000, Done: true})
				if got := out.String(); (strings.Contains(got, want) && strings.HasSuffix(got, " \r")) != (pause > patience) {
					t.Errorf("after %v: %q", pause, got)
				}
			}
		})
	}
}

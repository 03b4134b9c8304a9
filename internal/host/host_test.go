package host

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

func TestMemoryIsDividedAmongItsSharers(t *testing.T) {
	defer ShareAmong(0)
	whole := Memory()
	if ShareAmong(3); whole == 0 || Memory() != whole/3 {
		t.Errorf("one of three processes gets %d bytes of %d", Memory(), whole)
	}
}

func TestAChangedLimitIsFollowed(t *testing.T) {
	limit, own := uint64(1000), providers
	providers = []memlimit.Provider{func() (uint64, error) { return limit, nil }}
	defer func() { providers = own; Refresh() }()
	synctest.Test(t, func(t *testing.T) {
		Refresh()
		before := Memory()
		limit = 500
		if time.Sleep(time.Second); before != 1000 || Memory() != 500 {
			t.Errorf("got %d, and then %d", before, Memory())
		}
	})
}

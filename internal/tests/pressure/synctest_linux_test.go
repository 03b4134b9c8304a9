package pressure

import (
	"errors"
	"runtime"
	"runtime/debug"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

// Each product waits for one in another bubble, which its own must not take for a deadlock.
func TestBubblesShareTheDefaultRoot(t *testing.T) {
	inChild(t, func() {
		operands := outer(side(limit() * 6 / 10))
		var bubbles sync.WaitGroup
		for range 3 {
			bubbles.Go(func() {
				t.Run("bubble", func(t *testing.T) {
					synctest.Test(t, func(t *testing.T) {
						if _, err := mmchain.Product(t.Context(), operands); err != nil && !errors.Is(err, plan.ErrNoFit) {
							t.Error(err)
						}
					})
				})
			})
		}
		bubbles.Wait()
	})
}

// The measure after a collection runs outside the bubble, and must not wake the request itself.
func TestARequestInABubbleFollowsTheHeap(t *testing.T) {
	inChild(t, func() {
		synctest.Test(t, func(t *testing.T) {
			root, large := budget.Default(), make([]byte, limit()/3)
			defer must(root.TryReserve(limit() / 3)).Release()
			var waiter sync.WaitGroup
			waiter.Go(func() { must(root.Reserve(t.Context(), limit()/3)).Release() })
			if synctest.Wait(); root.Status().Waiting != 1 {
				t.Errorf("got %+v", root.Status())
			}
			runtime.KeepAlive(large)
			debug.FreeOSMemory()
			for root.Headroom() < limit()/3 {
				runtime.GC()
			}
			waiter.Wait()
		})
	})
}

package host

import "testing"

func TestMemoryIsDividedAmongItsSharers(t *testing.T) {
	defer ShareAmong(0)
	whole := Memory()
	if ShareAmong(3); whole == 0 || Memory() != whole/3 {
		t.Errorf("one of three processes gets %d bytes of %d", Memory(), whole)
	}
}

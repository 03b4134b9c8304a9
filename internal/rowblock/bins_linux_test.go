package rowblock

import (
	"syscall"
	"testing"

	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
)

// The last panel of a wide Z may be one column, between whose rows is memory that is not the caller's.
func TestBinsReadNothingBetweenTheRowsOfZ(t *testing.T) {
	page := syscall.Getpagesize()
	rows, stride := page/4, page/4 // the rows would span two pages if they were side by side
	space, err := syscall.Mmap(-1, 0, 8*rows*stride, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil || syscall.Mprotect(space[page:2*page], syscall.PROT_NONE) != nil {
		t.Skip("no page could be guarded: ", err)
	}
	defer func() { _ = syscall.Munmap(space) }()
	z, rowPtr := memory.As[float64](space), make([]int64, rows+1)
	z[(rows-1)*stride], rowPtr[rows] = 3, 1
	list, err := New(t.Context(), 1, rowPtr, []int32{0}, []float64{2}, AnyHeight)
	if err != nil || len(list.FirstRows) != 2 {
		t.Skip("the rows are not one block: ", err)
	}
	bins := BinsIn[float64](NewOwners(1, 8), memory.BytesOf(make([]float64, footprint.BinBytes/8)))
	Sort(list, 0, &bins)
	for _, set := range kernel.InstructionSets() {
		if set.Family == nil {
			continue
		}
		sum := make([]float64, footprint.WidestVector)
		for owner := range bins.Count() {
			bins.Scatter(kernel.Of[float64](set.Family), owner, rows, 1, kernel.Factors[float64]{Selected: sum, SelectedStride: len(sum), Z: z, ZStride: stride, Width: 1})
		}
		if sum[0] != 6 {
			t.Errorf("%s: the sum is %v, want 6", set.Name, sum[0])
		}
	}
}

package pressure

import (
	"io"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas/sparse/libsvm"
	"github.com/ballast/ballast/blas/sparse/mtx"
	"github.com/ballast/ballast/internal/tests/filetest"
)

func TestLongLinesTakeLittleMemory(t *testing.T) {
	inChild(t, func() {
		text := func(start, repeated, end string) io.Reader {
			return io.MultiReader(strings.NewReader(start), io.LimitReader(filetest.Repeat(strings.Repeat(repeated, 1000)), 240e6), strings.NewReader(end))
		}
		const banner = "%%MatrixMarket matrix coordinate real general\n"
		_, repeat := libsvm.Read[float64](text("1 2:1\n1", " 1:1", "\n"))
		_, extra := mtx.Read[float64](text(banner+"1 1 1\n1 1", " 1", "\n"))
		for want, err := range map[string]error{"line 2: index 1 appears more than once": repeat, "line 3: extra field": extra} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
		if data := must(libsvm.Read[float64](text("1 2:5 #", "x", "\n2 1:7"))); len(data.Labels) != 2 || data.X.At(0, 1) != 5 || data.X.At(1, 0) != 7 {
			t.Errorf("got %v", data)
		}
		if a := must(mtx.Read[float64](text(banner+"%", "x", "\n1 1 1\n1 1 4\n"))); a.At(0, 0) != 4 {
			t.Errorf("got %v", a)
		}
	}, "GOMEMLIMIT=40MiB")
}

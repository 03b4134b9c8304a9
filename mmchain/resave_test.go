package mmchain_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/ballast/ballast/mmchain"
)

func TestSaveOverTheOpenFile(t *testing.T) {
	ctx, path, y := t.Context(), filepath.Join(t.TempDir(), "x"), make([]float64, 3)
	check(t, small().csr(t).Save(ctx, path, map[string][]float64{"y": {1, 2, 3}}))
	op := closing(t, must(mmchain.Open[float64](ctx, path)))
	want := []float64{4, 5, 6}
	if err := op.Save(ctx, path, map[string][]float64{"y": want}); runtime.GOOS == "windows" {
		expectError(t, err, fs.ErrPermission, "the file is open")
		want = []float64{1, 2, 3}
	} else {
		check(t, err)
	}
	check(t, op.ReadVector(ctx, y, "y"))
	expectEqual(t, "the open operator's y", y, []float64{1, 2, 3})
	check(t, closing(t, must(mmchain.Open[float64](ctx, path))).ReadVector(ctx, y, "y"))
	expectEqual(t, "the file's y", y, want)
}

func TestSaveThroughADanglingLink(t *testing.T) {
	dir, y := t.TempDir(), make([]float64, 3)
	link, target := filepath.Join(dir, "link"), filepath.Join(dir, "target")
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	check(t, small().csr(t).Save(t.Context(), link, nil))
	check(t, closing(t, must(mmchain.Open[float64](t.Context(), target))).Xv(t.Context(), y, []float64{1, 1}))
	expectEqual(t, "X·v", y, []float64{3, 3, 4})
}

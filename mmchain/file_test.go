package mmchain_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/plan"
)

func TestSaveAndOpen(t *testing.T) {
	t.Run("float32", testSaveAndOpen[float32])
	t.Run("float64", testSaveAndOpen[float64])
}

func testSaveAndOpen[T blas.Float](t *testing.T) {
	random, path := rand.New(rand.NewPCG(1, 2)), filepath.Join(t.TempDir(), "x")
	for _, x := range []fixture[T]{
		newFixture(random, 0, 3, every(0), normal[T]), newFixture(random, 3, 0, every(0), normal[T]),
		newFixture(random, 9000, 300, func(i int) int { return i % 30 }, normal[T]),
	} {
		labels, want := fill(random, x.rows, normal[T]), x.fromRows(t)
		vectors, spilled := map[string][]T{"étiquettes\n": labels, "": make([]T, x.rows)}, x.fromRows(t)
		tighten(t, spilled, 0)
		var first []byte
		for _, op := range []*mmchain.Operator[T]{want, spilled, x.csr(t)} {
			check(t, op.Save(t.Context(), path, vectors))
			if saved := must(os.ReadFile(path)); first == nil {
				first = saved
			} else if !bytes.Equal(saved, first) {
				t.Error("one matrix gave two files")
			}
		}
		op, got := closing(t, must(mmchain.Open[T](t.Context(), path))), make([]T, x.rows)
		expectEqual(t, "resident", chain(t, op), chain(t, want))
		tighten(t, op, 0)
		expectEqual(t, "from disk", chain(t, op), chain(t, want))
		check(t, op.ReadVector(t.Context(), got, "étiquettes\n"))
		if expectEqual(t, "labels", got, labels); !slices.Equal(op.VectorNames(), []string{"", "étiquettes\n"}) || op.Plan().Matrix != want.Plan().Matrix {
			t.Errorf("got %q in\n%v", op.VectorNames(), op.Plan())
		}
		expectError(t, op.ReadVector(t.Context(), got, "y"), mmchain.ErrName, `"y" is not among`)
	}
}

func TestSaveADenseMatrix(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x")
	check(t, small().dense(t).Save(t.Context(), path, nil))
	dst := make([]float64, 2)
	check(t, closing(t, must(mmchain.Open[float64](t.Context(), path))).XtXv(t.Context(), dst, []float64{1, 1}))
	expectEqual(t, "XtXv", dst, []float64{19, 15})
}

func TestMistakesWithFiles(t *testing.T) {
	ctx, dir, op := t.Context(), t.TempDir(), small().csr(t)
	path, text := filepath.Join(dir, "x"), filepath.Join(dir, "text")
	expectError(t, op.Save(ctx, path, map[string][]float64{"y": {1}}), mmchain.ErrShape, `"y" has 1 elements`)
	expectError(t, op.Save(ctx, path, map[string][]float64{strings.Repeat("y", 256): {1, 2, 3}}), mmchain.ErrName, "255 bytes")
	expectError(t, op.Save(ctx, filepath.Join(path, "x"), nil), fs.ErrNotExist, path)
	check(t, errors.Join(op.Save(ctx, path, nil), os.WriteFile(text, []byte("1 1:1\n"), 0o600)))
	open := func(path string, options ...mmchain.Option) error {
		_, err := mmchain.Open[float64](ctx, path, options...)
		return err
	}
	expectError(t, open(path+"y"), fs.ErrNotExist, path)
	expectError(t, open(text), mmchain.ErrFormat, "Ballast block file")
	expectError(t, open(dir), mmchain.ErrFormat, "not a regular file")
	expectError(t, open(path, mmchain.Columns(3)), mmchain.ErrOption, "X has 2")
	expectError(t, open(path, mmchain.MaxBlockRows(2)), mmchain.ErrOption, "a block has 3")
	_, err := mmchain.Open[float32](ctx, path)
	expectError(t, err, mmchain.ErrFormat, "holds float64, not float32")
	check(t, op.Close())
	expectError(t, op.Save(ctx, path, nil), mmchain.ErrClosed, "")
}

func TestAPanicDuringASaveLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	defer func() {
		if got, files := recover(), must(os.ReadDir(dir)); got != "in Progress" || len(files) > 0 {
			t.Errorf("recovered %v, and found %v", got, files)
		}
	}()
	check(t, small().csr(t, mmchain.Progress(func(mmchain.Status) { panic("in Progress") })).Save(t.Context(), filepath.Join(dir, "x"), nil))
}

// version1 is the matrix in testdata/version1-*.ballast. In blocks of two rows, it has every kind.
func version1[T blas.Float]() (x fixture[T], labels []T) {
	return fixture[T]{
		rows: 13, cols: 66_000,
		rowPtr: []int64{0, 3, 4, 4, 4, 6, 8, 10, 12, 13, 15, 15, 17, 18},
		index:  []int32{0, 2, 255, 1, 0, 1, 0, 1, 0, 1, 0, 1, 256, 3, 7, 5, 65_536, 4},
		values: []T{1, -2, 3, 4, 5, 6, 7, 8, 1, 1, 1, 1, 1, 1, 1, 0.5, -9, 0},
	}, []T{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, -13}
}

func TestVersion1Opens(t *testing.T) {
	testVersion1Opens[float32](t, "testdata/version1-float32.ballast")
	testVersion1Opens[float64](t, "testdata/version1-float64.ballast")
}

func testVersion1Opens[T blas.Float](t *testing.T, path string) {
	x, labels := version1[T]()
	op, got := closing(t, must(mmchain.Open[T](t.Context(), path))), make([]T, x.rows)
	check(t, op.ReadVector(t.Context(), got, "labels"))
	expectEqual(t, "labels", got, labels)
	checkNamedProducts(t, x, op, fill(rand.New(rand.NewPCG(1, 2)), x.cols, func(r *rand.Rand) T { return T(1 + r.IntN(9)) }), labels)
}

// use opens a file's bytes and reads all that is in them.
func use(t testing.TB, path string, file []byte) error {
	check(t, os.WriteFile(path, file, 0o600))
	op, err := mmchain.Open[float64](t.Context(), path, mmchain.MemoryLimit(64<<20), mmchain.CallerMemory(8, 0))
	if err != nil {
		return err
	}
	rows, cols := op.Dims()
	err = op.XtXv(t.Context(), make([]float64, cols), make([]float64, cols))
	for _, name := range op.VectorNames() {
		err = errors.Join(err, op.ReadVector(t.Context(), make([]float64, rows), name))
	}
	return errors.Join(err, op.Close())
}

func TestDamageIsAlwaysAnError(t *testing.T) {
	whole, path := must(os.ReadFile("testdata/version1-float64.ballast")), filepath.Join(t.TempDir(), "x")
	check(t, use(t, path, whole))
	for i := range whole {
		mention, kind := "truncated", mmchain.ErrCorrupt
		if i == 0 {
			mention = "empty"
		}
		expectError(t, use(t, path, whole[:i]), kind, mention)
		if i < 8 {
			kind = mmchain.ErrFormat
		}
		flipped := slices.Clone(whole)
		flipped[i] ^= 1 << (i % 7)
		expectError(t, use(t, path, flipped), kind, "")
	}
	expectError(t, use(t, path, append(slices.Clone(whole), 0)), mmchain.ErrCorrupt, "footer")

	binary.LittleEndian.PutUint32(whole[8:], 2)
	expectError(t, use(t, path, reseal(whole)), mmchain.ErrVersion, "has version 2")
}

func TestDamageAfterOpeningIsAnError(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x")
	x := large(normal[float64])
	check(t, x.csr(t).Save(t.Context(), path, nil))
	op, file := closing(t, must(mmchain.Open[float64](t.Context(), path))), must(os.OpenFile(path, os.O_RDWR, 0))
	want, middle, original := chain(t, op), tighten(t, op, 0).DiskBytes/2, []byte{0}
	pass := func() error { return op.XtXv(t.Context(), make([]float64, x.cols), make([]float64, x.cols)) }

	must(file.ReadAt(original, middle))
	must(file.WriteAt([]byte{original[0] ^ 1}, middle))
	expectError(t, pass(), mmchain.ErrCorrupt, "checksum")
	expectError(t, op.Save(t.Context(), path+"2", nil), mmchain.ErrCorrupt, "checksum")
	expectError(t, op.Replan(t.Context(), mmchain.MemoryLimit(plan.Unlimited)), mmchain.ErrCorrupt, "checksum")
	must(file.WriteAt(original, middle))
	expectEqual(t, "after the repair", chain(t, op), want)
	check(t, errors.Join(file.Truncate(middle), file.Close()))
	expectError(t, pass(), mmchain.ErrCorrupt, "truncated")
}

// reseal corrects the checksums of a changed file, as far as it can find them by docs/block-file.md.
func reseal(file []byte) []byte {
	const header, footer, record = 16, 72, 20
	if len(file) < header+footer {
		return file
	}
	order, end := binary.LittleEndian, file[len(file)-footer:]
	seal := func(to, of []byte) { order.PutUint32(to, crc32.ChecksumIEEE(of)) }
	if size := order.Uint64(end[48:]); size <= uint64(len(file)-header-footer) {
		directory, blocks := file[len(file)-footer-int(size):len(file)-footer], file[header:]
		for i := 0; uint64(i) < min(order.Uint64(end[16:]), size/record); i++ {
			if size := order.Uint64(directory[i*record:]); size <= uint64(len(blocks)) {
				seal(directory[i*record+16:], blocks[:size])
				blocks = blocks[size:]
			}
		}
		seal(end[56:], directory)
	}
	seal(file[12:], file[:12])
	seal(end[68:], end[:68])
	return file
}

// A wrong index with a right checksum must be caught too.
func TestIndicesAreVerified(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x")
	for _, size := range []struct{ cols, indexBytes int }{{200, 1}, {60_000, 2}, {70_000, 4}} {
		x := newFixture(rand.New(rand.NewPCG(1, 2)), 1, size.cols, every(19), one[float64])
		check(t, x.csr(t).Save(t.Context(), path, nil))
		whole := must(os.ReadFile(path))
		for e := range x.index {
			changed := slices.Clone(whole)
			copy(changed[16+24+e*size.indexBytes:], binary.LittleEndian.AppendUint32(nil, uint32(x.index[18]+1))[:size.indexBytes])
			expectError(t, use(t, path, reseal(changed)), mmchain.ErrCorrupt, "column index is out of range")
		}
		whole[16+24+(19*size.indexBytes+7)/8*8+8] = 1
		expectError(t, use(t, path, reseal(whole)), mmchain.ErrCorrupt, "row number is out of range")
	}
}

func FuzzOpen(f *testing.F) {
	path := filepath.Join(f.TempDir(), "x")
	f.Add(must(os.ReadFile("testdata/version1-float64.ballast")))
	check(f, small().csr(f).Save(f.Context(), path, nil))
	f.Add(must(os.ReadFile(path)))
	f.Fuzz(func(t *testing.T, file []byte) {
		err := use(t, path, reseal(slices.Clone(file)))
		if !slices.ContainsFunc([]error{nil, mmchain.ErrCorrupt, mmchain.ErrFormat, mmchain.ErrVersion, plan.ErrNoFit},
			func(kind error) bool { return errors.Is(err, kind) }) {
			t.Error(err)
		}
	})
}

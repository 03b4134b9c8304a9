package bench

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/ballast/ballast/bench/internal/must"
	"github.com/ballast/ballast/blas/npy"
	"github.com/ballast/ballast/blas/sparse/libsvm"
	"github.com/ballast/ballast/blas/sparse/mtx"
)

// The files have values of 17 digits. The larger has ten times the entries and ten times the rows of the smaller.
var fileMegabytes = []int{20, 200}

// SciPy is timed twice. mmread alone gives unsorted triplets, which are slow to multiply. Followed by tocsr, it gives
// the same result as Ballast.
func BenchmarkReadMatrixMarket(b *testing.B) {
	py := startPython(b)
	threads := func(n int) { py.Run("scipy.io._fast_matrix_market.PARALLELISM = %d", n) }
	for _, order := range []string{"random", "sorted"} {
		for _, megabytes := range fileMegabytes {
			b.Run(fmt.Sprintf("order=%s/MB=%d", order, megabytes), func(b *testing.B) {
				path := generateFile(b, "x.mtx", func(w *bufio.Writer) { writeCoordinates(w, megabytes, order == "sorted") })
				read := fmt.Sprintf("scipy.io.mmread(%q, spmatrix=False)", path)
				timeReading(b, path, beside(py, func() { must.Get(mtx.ReadFile[float64](path)) },
					statement{"mmread", read, threads}, statement{"tocsr", read + ".tocsr()", threads}))
			})
		}
	}
}

func BenchmarkReadLIBSVM(b *testing.B) {
	py := startPython(b)
	for _, megabytes := range fileMegabytes {
		b.Run(fmt.Sprintf("MB=%d", megabytes), func(b *testing.B) {
			path := generateFile(b, "x.svm", func(w *bufio.Writer) { writeLabelledRows(w, megabytes) })
			timeReading(b, path, beside(py, func() { must.Get(libsvm.ReadFile[float64](path)) },
				statement{"sklearn", fmt.Sprintf("sklearn.datasets.load_svmlight_file(%q)", path), oneThread}))
		})
	}
}

// A dense array has 1 GB, and a sparse one 50M entries, or 5M if it is compressed. Both sides read into fresh memory, and end with rows.
func BenchmarkReadNumPy(b *testing.B) {
	py := startPython(b)
	if py == nil {
		b.Skip("the files come from Python")
	}
	const dense, packed = "np.random.default_rng(1).random((1_250_000, 100))", "scipy.sparse.random_array((5_000_000, 100_000), density=1e-4, rng=1, format=%q)"
	readDense, readSparse := func(path string) { must.Get(npy.ReadFile[float64](path)) }, func(path string) { must.Get(npy.ReadSparseFile[float64](path)) }
	for _, c := range []struct {
		name, save, load string
		ours             func(path string)
	}{
		{"dense.npy", "np.save(path, " + dense + ")", "np.load(path)", readDense},
		{"fortran.npy", "np.save(path, np.asfortranarray(" + dense + "))", "np.ascontiguousarray(np.load(path))", readDense},
		{"dense.npz", "np.savez(path, " + dense + ")", "np.load(path)['arr_0']", readDense},
		{"csr.npz", "scipy.sparse.save_npz(path, " + fmt.Sprintf(packed, "csr") + ", False)", "scipy.sparse.load_npz(path)", readSparse},
		{"compressed.npz", "scipy.sparse.save_npz(path, " + fmt.Sprintf(packed, "csr") + "[:500_000])", "scipy.sparse.load_npz(path)", readSparse},
		{"csc.npz", "scipy.sparse.save_npz(path, " + fmt.Sprintf(packed, "csc") + ", False)", "scipy.sparse.load_npz(path).tocsr()", readSparse},
		{"coo.npz", "scipy.sparse.save_npz(path, " + fmt.Sprintf(packed, "coo") + ", False)", "scipy.sparse.load_npz(path).tocsr()", readSparse},
	} {
		b.Run(c.name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), c.name)
			py.Run("path = %q; _ = %s", path, c.save)
			ours, theirs, copies := math.Inf(1), math.Inf(1), 0.0
			for range 1 + *rounds {
				var before, after runtime.MemStats
				debug.FreeOSMemory()
				runtime.ReadMemStats(&before)
				start := time.Now()
				c.ours(path)
				ours = min(ours, time.Since(start).Seconds())
				runtime.ReadMemStats(&after)
				copies = float64(after.TotalAlloc-before.TotalAlloc) / float64(must.Get(os.Stat(path)).Size())
				debug.FreeOSMemory()
				start = time.Now()
				py.Run("loaded = %s", c.load)
				theirs = min(theirs, time.Since(start).Seconds())
				py.Run("del loaded")
			}
			b.ReportMetric(1e9*ours, "ns/op")
			b.ReportMetric(theirs/ours, "peer/ballast")
			b.ReportMetric(copies, "allocated/file")
		})
	}
}

// writeCoordinates writes a square matrix with ten entries a row on average, at uniformly random places.
func writeCoordinates(w *bufio.Writer, megabytes int, sorted bool) {
	const lineBytes, perRow = 34, 10
	source := rand.New(rand.NewPCG(1, 2))
	places := make([]int64, megabytes*1e6/lineBytes)
	n := int64(len(places) / perRow)
	for k := range places {
		places[k] = source.Int64N(n * n)
	}
	if sorted {
		slices.Sort(places)
	}
	_, _ = fmt.Fprintf(w, "%%%%MatrixMarket matrix coordinate real general\n%d %d %d\n", n, n, len(places))
	for _, place := range places {
		_, _ = fmt.Fprintf(w, "%d %d %.17g\n", place/n+1, place%n+1, source.NormFloat64())
	}
}

// writeLabelledRows writes rows of 1 to 59 features, among about 100,000 columns.
func writeLabelledRows(w *bufio.Writer, megabytes int) {
	const rowBytes, meanLength, cols = 785, 30, 100_000
	source := rand.New(rand.NewPCG(1, 2))
	for range megabytes * 1e6 / rowBytes {
		_, _ = fmt.Fprint(w, 2*source.IntN(2)-1)
		length, index := 1+source.IntN(2*meanLength-1), 0
		for range length {
			index += 1 + source.IntN(cols/length)
			_, _ = fmt.Fprintf(w, " %d:%.17g", index, source.NormFloat64())
		}
		_ = w.WriteByte('\n')
	}
}

// generateFile returns the path of a temporary file. Flush reports any error that write met.
func generateFile(b *testing.B, name string, write func(*bufio.Writer)) string {
	file, err := os.Create(filepath.Join(b.TempDir(), name))
	if err != nil {
		b.Fatal(err)
	}
	w := bufio.NewWriter(file)
	write(w)
	if err := errors.Join(w.Flush(), file.Close()); err != nil {
		b.Fatal(err)
	}
	return file.Name()
}

func timeReading(b *testing.B, path string, contenders []contender) {
	compare(b, bytes(float64(must.Get(os.Stat(path)).Size())), contenders...)
}

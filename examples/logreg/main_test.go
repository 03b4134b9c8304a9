package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas/npy"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/examples/internal/cli"
	"github.com/ballast/ballast/examples/internal/cli/clitest"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/internal/tests/filetest"
	"github.com/ballast/ballast/internal/tests/optest"
)

func TestOtherBackends(t *testing.T) { backendtest.Others(t) }

type result struct {
	correct   int
	objective float64
	stderr    string
}

var report = regexp.MustCompile(`^correct: (\d+) of \d+\nobjective: (\S+)\n$`)

// run runs the command, which must succeed.
func run(t *testing.T, args ...string) result {
	t.Helper()
	return runOn(t, clitest.Alone(program), args...)
}

func runOn(t *testing.T, runner clitest.Runner, args ...string) result {
	t.Helper()
	status, stdout, stderr := runner(t, args...)
	match := report.FindStringSubmatch(stdout)
	if status != 0 || match == nil {
		t.Fatalf("%v: status %d\n%s%s", args, status, stderr, stdout)
	}
	r := result{stderr: stderr}
	if _, err := fmt.Sscan(match[1]+" "+match[2], &r.correct, &r.objective); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r result) converged() bool { return strings.HasSuffix(r.stderr, "\nconverged\n") }

func TestReferenceFiles(t *testing.T) {
	clitest.EachReference(t, func(t *testing.T, path string, want clitest.Reference) {
		if got := run(t, path); !got.converged() || !clitest.Near(got.objective, want.Logreg, 1e-6) || got.correct != want.Correct {
			t.Errorf("got %v with %d correct, want %+v\n%s", got.objective, got.correct, want, got.stderr)
		}
	})
}

func TestKnownMinima(t *testing.T) {
	ln2, ln3 := math.Ln2, math.Log(3)
	for _, test := range []struct {
		name, file        string
		lambda, objective float64
		correct           int
	}{
		// Unpenalised, the probabilities are the frequencies of the classes.
		{"binary frequencies", "7 1:1\n7 1:1\n7 1:1\n-2 1:1\n", 0, 8*ln2 - 3*ln3, 3},
		{"softmax frequencies", "1 1:1\n1 1:1\n2 1:1\n5 1:1\n", 0, 6 * ln2, 2},
		{"scales far apart", "1 1:1e8\n1 1:1e8\n0 1:1e8\n1 2:1\n0 2:1\n0 2:1\n", 0, 6*ln3 - 4*ln2, 4},
		// λ is chosen to put the minimum at w = ln 3.
		{"binary penalised", "0.5 1:1\n-0.5 1:-1\n", 1 / (2 * ln3), 4*ln2 - 2*ln3 + ln3/4, 2},
		// λ is chosen to give each row's class probability ½.
		{"softmax penalised", "1 1:1\n2 2:1\n3 3:1\n", 3 / (4 * ln2), 3.75 * ln2, 3},
		{"minimum at zero", "0 1:1\n1 1:1\n1\n", 1, 3 * ln2, 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := run(t, "-lambda", fmt.Sprint(test.lambda), clitest.WriteFile(t, test.file))
			if !got.converged() || !clitest.Near(got.objective, test.objective, 1e-11) || got.correct != test.correct {
				t.Errorf("got %v with %d correct, want %v with %d\n%s", got.objective, got.correct, test.objective, test.correct, got.stderr)
			}
		})
	}
}

func TestZeroBasedFile(t *testing.T) {
	got, want := run(t, "-zero-based", clitest.WriteFile(t, "0 0:1 2:1\n1 1:3\n")), run(t, clitest.WriteFile(t, "0 1:1 3:1\n1 2:3\n"))
	if got.objective != want.objective || got.correct != want.correct {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSeparableWithoutPenalty(t *testing.T) {
	got := run(t, "-lambda", "0", clitest.WriteFile(t, "0 1:-1\n1 1:2\n"))
	if got.objective > 1e-12 || got.correct != 2 || !strings.Contains(got.stderr, "separable") {
		t.Errorf("got %v with %d correct\n%s", got.objective, got.correct, got.stderr)
	}
}

func TestOutput(t *testing.T) {
	var stdout, stderr strings.Builder
	program.Run(t.Context(), []string{"-iterations", "0", clitest.WriteFile(t, "0 1:1 3:1\n1 2:1\n")}, &stdout, &stderr)
	if want := "correct: 1 of 2\nobjective: 1.38629436112\n"; stdout.String() != want {
		t.Errorf("got %q, want %q", &stdout, want)
	}
	for _, want := range []string{backend.Current().Name, "2 rows × 3 columns, 3 entries", "2 classes", "step   0"} {
		if !strings.Contains(stderr.String(), want) {
			t.Errorf("%q is missing from\n%s", want, &stderr)
		}
	}
}

func TestFirstContact(t *testing.T) {
	args := []string{"-rows", "500", "-cols", "20"}
	brief, verbose := run(t, args...).stderr, run(t, append(args, "-v")...).stderr
	for _, want := range []string{"backend: ", "\ndata: generated", "\nplan: ", "\nelapsed: "} {
		if strings.Count(brief, want) != 1 {
			t.Errorf("want %q once in\n%s", want, brief)
		}
	}
	if strings.Contains(brief, "skipped") || strings.Contains(brief, "PEAK") || !strings.Contains(verbose, "PEAK") {
		t.Errorf("only -v should have the details:\n%s\n%s", brief, verbose)
	}
}

// With no features that differ, only an intercept can match the classes' frequencies.
func TestIntercept(t *testing.T) {
	got := run(t, "-intercept", clitest.WriteFile(t, "7 1:1\n7 1:1\n7 1:1\n-2 1:1\n"))
	if want := 8*math.Ln2 - 3*math.Log(3); !got.converged() || !clitest.Near(got.objective, want, 1e-11) {
		t.Errorf("got %v, want %v\n%s", got.objective, want, got.stderr)
	}
}

func TestSaveLoadAndTest(t *testing.T) {
	train, model := clitest.WriteFile(t, "3 1:1\n5 2:1\n9 3:1\n"), filepath.Join(t.TempDir(), "model.json")
	output := func(args ...string) string {
		status, stdout, stderr := clitest.Alone(program)(t, args...)
		if trains := args[0] != "-load"; status != 0 || strings.Contains(stderr, "\nstep ") != trains {
			t.Fatalf("%v: status %d\n%s", args, status, stderr)
		}
		return stdout
	}
	trained := output("-save", model, "-intercept", train)
	// A test file may lack the model's last columns and classes, or have others.
	for text, want := range map[string]string{"5 2:1\n5 1:1\n": "1 of 2", "9 3:1 70:5\n4 1:1\n3 1:2\n": "2 of 3"} {
		test, line := clitest.WriteFile(t, text), "test correct: "+want+"\n"
		if got := output("-intercept", "-test", test, train); got != line+trained {
			t.Errorf("got %q, want %q", got, line+trained)
		}
		if got := output("-load", model, "-test", test); got != line {
			t.Errorf("got %q, want %q", got, line)
		}
	}
	if got := output("-load", model, train); got != trained {
		t.Errorf("got %q, want %q", got, trained)
	}
	if _, _, stderr := clitest.Alone(program)(t, "-load", model, "-test", clitest.WriteFile(t, "-1 1:1\n")); !strings.Contains(stderr, "none of the model's classes, [3 5 9]") {
		t.Errorf("want a warning in\n%s", stderr)
	}
	clitest.WantFailure(t, program, cli.ExitFailure, "would overwrite", "-save", train, train)
	clitest.WantFailure(t, program, cli.ExitFailure, "absent", "-save", filepath.Join("absent", "model"), train)
	clitest.WantFailure(t, program, cli.ExitFailure, "absent", "-test", "absent", train)
	clitest.WantFailure(t, program, cli.ExitFailure, "bad model", "-load", train, train)
	clitest.WantFailure(t, program, cli.ExitUsage, "-lambda is for training", "-load", model, "-lambda", "2", train)
}

func TestEveryFormatGivesOneResult(t *testing.T) {
	reference, labelsOf := clitest.Formats(t)
	want := run(t, reference)
	for matrix, labels := range labelsOf {
		if got := run(t, "-labels", labels, matrix); !clitest.Near(got.objective, want.objective, 1e-11) || got.correct != want.correct {
			t.Errorf("%s: got %+v, want %+v", matrix, got, want)
		}
		_, stdout, stderr := clitest.Alone(program)(t, "-test", matrix, "-test-labels", labels, reference)
		if !strings.HasPrefix(stdout, fmt.Sprintf("test correct: %d of 41\n", want.correct)) {
			t.Errorf("%s: got %s%s", matrix, stderr, stdout)
		}
	}
}

func TestMistakesWithMatrices(t *testing.T) {
	reference, _ := clitest.Formats(t)
	short := clitest.WriteFile(t, "1 1:1\n2 2:1\n")
	t.Chdir(filepath.Dir(reference))
	filetest.Check(t, errors.Join(os.WriteFile("two.txt", []byte("1\n2\n"), 0o600), os.WriteFile("titled.txt", []byte("label\n1\n"), 0o600)))
	tall := optest.Must(sparse.NewBuilder[float64](500_000, 3).Build())
	filetest.Check(t, errors.Join(os.Mkdir("folder.npy", 0o700), npy.WriteSparseFile("tall.npz", tall),
		os.WriteFile("tall.mtx", []byte("%%MatrixMarket matrix coordinate real general\n9 9 9000000\n"), 0o600)))
	backend.SetThreads(2) // each has a parser
	defer backend.SetThreads(0)
	for args, message := range map[string]string{
		"x.npy":                                          "name their file with -labels",
		"-test x.npy x.svm":                              "with -test-labels",
		"-labels y.txt x.svm":                            "-labels is only for",
		"-labels absent.txt x.npy":                       "absent.txt",
		"-labels two.txt x.npy":                          "two.txt has 2 labels, but x.npy has 41 rows",
		"-labels titled.txt x.npy":                       "one number on each line",
		"-labels x.svm x.npy":                            "more than a label",
		"-labels x.npy x.npy":                            "x.npy has 205 labels",
		"-labels sparse.npz x.npy":                       "a dense array",
		"-labels y.txt folder.npy":                       "regular file",
		"-test both.npz:Z -test-labels y.txt absent.svm": `no array "Z"`,
		"-labels x.mtx.gz x.npy":                         "one row or one column",
		"-labels y.txt both.npz":                         "FILE.npz:NAME",
		"-labels both.npz x.npy":                         "FILE.npz:NAME",
		"-labels y.txt both.npz:Z":                       `no array "Z"`,
		"-labels y.txt -save y.txt x.npy":                "would overwrite",
		"-labels y.txt -save both.npz both.npz:X":        "would overwrite",
		"-labels y.txt -memory 1MiB sparse.npz":          "that is -memory",
		"-labels y.NPY -memory 30MiB tall.npz":           "read whole",
		"-labels y.txt -memory 200MiB tall.mtx":          "read whole",
		"-test x.npy -test-labels y.txt " + short:        "x.npy has 5 columns, but the model has 2",
	} {
		clitest.WantFailure(t, program, cli.ExitFailure, message, strings.Fields(args)...)
	}
}

func TestIterationsCapsTheSteps(t *testing.T) {
	got := run(t, "-rows", "500", "-cols", "20", "-iterations", "2")
	if strings.Count(got.stderr, "\nstep ") != 3 || !strings.Contains(got.stderr, "not converged") {
		t.Errorf("want the start, two steps and a warning, got\n%s", got.stderr)
	}
}

func TestGeneratedProblemIsLearnedAlikeOnAnyThreads(t *testing.T) {
	defer backend.SetThreads(backend.Current().Threads)
	for classes, rows := range map[int]int{2: 50_000, 3: 25_000} { // enough for threads
		args := []string{"-rows", strconv.Itoa(rows), "-cols", "50", "-classes", strconv.Itoa(classes)}
		backend.SetThreads(1)
		one := run(t, args...)
		if !one.converged() || one.correct < rows*2/3 || one.correct > rows*9/10 {
			t.Errorf("%v: %d correct\n%s", args, one.correct, one.stderr)
		}
		backend.SetThreads(3)
		var three result
		if !pool.Helped(func() { three = run(t, args...) }) {
			t.Errorf("%v: no helper took part", args)
		}
		if three.objective != one.objective {
			t.Errorf("%v: %v on one thread, %v on three", args, one.objective, three.objective)
		}
	}
}

func TestBadFlags(t *testing.T) {
	for args, message := range map[string]string{
		"-bogus":             "-bogus",
		"-rows many":         "-rows",
		"-rows 0":            "-rows is 0",
		"-cols -1":           "-cols is -1",
		"-cols 2147483648":   "-cols",
		"-per-row 0":         "-per-row is 0",
		"-cols 5 -per-row 6": "-per-row is 6",
		"-classes 1":         "-classes is 1",
		"-lambda -1":         "-lambda is -1",
		"-lambda NaN":        "-lambda is NaN",
		"-lambda Inf":        "-lambda is +Inf",
		"-iterations -1":     "-iterations is -1",
		"-memory 0":          "-memory is 0",
		"-memory lots":       "not a size",
		"-classes 3 file":    "-classes describes a generated problem",
		"file -lambda 2":     "after the flags",
		"":                   "FILE is an empty string",
	} {
		clitest.WantFailure(t, program, cli.ExitUsage, message, strings.Split(args, " ")...)
	}
	clitest.WantFailure(t, program, 0, "-per-row", "-h")
}

func TestBadFiles(t *testing.T) {
	for file, message := range map[string]string{
		"":                            "no rows",
		"1\n0\n":                      "no index:value features",
		"1 1:1\n+1.0 2:1\n":           "every row has label 1",
		"1 1:1\n2.5 1:2\n4 1:3\n":     "regression target",
		"1 1:1\n0 1:2,5\n":            "train.svm: libsvm: line 2",
		"1 0:1\n0 1:1\n":              "the flag -zero-based",
		"1 1:1e200\n0 1:-1e200 2:1\n": "overflowed",
	} {
		clitest.WantFailure(t, program, cli.ExitFailure, message, clitest.WriteFile(t, file))
	}
	clitest.WantFailure(t, program, cli.ExitFailure, "absent.svm", filepath.Join(t.TempDir(), "absent.svm"))
}

func TestTooLargeIsRefused(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 30))
	clitest.WantFailure(t, program, cli.ExitFailure, "2000000000 columns", clitest.WriteFile(t, "1 1:1\n2 1:2\n3 2000000000:1\n"))
	clitest.WantFailure(t, program, cli.ExitFailure, "with 3 classes", clitest.WriteFile(t, "1 1:1\n2 1:2\n3 5000000:1\n"))
	clitest.WantFailure(t, program, cli.ExitFailure, "no plan fits", "-rows", strconv.Itoa(math.MaxInt))
	clitest.WantFailure(t, program, cli.ExitFailure, "no plan fits", "-classes", "2000000000")
}

func TestTooLittleMemoryIsReportedAsTheUserGaveIt(t *testing.T) {
	for _, problem := range [][]string{{"-rows", "2000000"}, {clitest.WriteFile(t, "1 1:1\n2 2000000:2\n")}} {
		for memory, want := range map[string]string{"1MiB": "-memory 1.00 MiB is too little", "20MiB": "-memory 20.0 MiB is too little"} {
			var stderr strings.Builder
			status := program.Run(t.Context(), append([]string{"-memory", memory}, problem...), io.Discard, &stderr)
			if got := stderr.String(); status != cli.ExitFailure || !strings.Contains(got, want) || strings.Contains(got, "no plan fits in") {
				t.Errorf("%v: got status %d, want %q in\n%s", problem, status, want, got)
			}
		}
	}
}

func TestTheMemoryThatAnErrorAsksForIsEnough(t *testing.T) {
	for _, problem := range [][]string{{"-rows", "20000"}, {clitest.WriteFile(t, "1 1:1\n2 90000:2\n3 2:1\n")}} {
		memory, want := "1MiB", run(t, append([]string{"-iterations", "1"}, problem...)...)
		// A file is refused before it is read, when its columns are known, and when its classes are.
		for range 4 {
			var stderr strings.Builder
			program.Run(t.Context(), append([]string{"-iterations", "0", "-memory", memory}, problem...), io.Discard, &stderr)
			if match := regexp.MustCompile(`that is -memory (\w+)`).FindStringSubmatch(stderr.String()); match != nil {
				memory = match[1]
			}
		}
		if got := run(t, append([]string{"-iterations", "1", "-memory", memory}, problem...)...); got.objective != want.objective {
			t.Errorf("in %s, got %v, want %v", memory, got.objective, want.objective)
		}
	}
}

// This is a hundredth of the job of SYSTEMDS-1772. The limit for disk is more than a hundredth, to hold the program too.
func TestPeakMemoryInMemoryAndFromDisk(t *testing.T) {
	backendtest.SkipUnlessMemoryIsMeasurable(t)
	if memory, ok := os.LookupEnv("BALLAST_TEST_MEMORY"); ok {
		r := run(t, strings.Fields("-rows 1000000 -cols 1000 -per-row 10 -iterations 2 "+memory)...)
		fmt.Println(backendtest.PeakRSS(t), r.objective, strings.Contains(r.stderr, "from disk"))
		return
	}
	if testing.Short() || os.Getenv("BALLAST_BACKEND") != "" {
		t.Skip("one backend is enough")
	}
	var objectives []float64
	for memory, limit := range map[string]int64{"": 13 << 30 / 100, "-memory 48MiB": 48 << 20} {
		child := backendtest.Command(t, "-test.run=^"+t.Name()+"$")
		child.Env = append(child.Env, "BALLAST_TEST_MEMORY="+memory, "BALLAST_THREADS=2")
		output, err := child.CombinedOutput()
		var peak int64
		var objective float64
		var fromDisk bool
		if _, scanErr := fmt.Sscan(string(output), &peak, &objective, &fromDisk); err != nil || scanErr != nil || peak > limit || fromDisk != (memory != "") {
			t.Errorf("%q: %v, want a peak of at most %d bytes, but got %s", memory, err, limit, output)
		}
		objectives = append(objectives, objective)
	}
	if objectives[0] != objectives[1] {
		t.Errorf("the objectives are %v", objectives)
	}
}

func TestPeakMemoryOnExtremeFiles(t *testing.T) {
	backendtest.SkipUnlessMemoryIsMeasurable(t)
	if path, ok := os.LookupEnv("BALLAST_TEST_FILE"); ok {
		var stderr strings.Builder
		program.Run(t.Context(), []string{"-iterations", "1", "-memory", os.Getenv("BALLAST_TEST_MEMORY"), path}, io.Discard, &stderr)
		fmt.Println(backendtest.PeakRSS(t), &stderr)
		return
	}
	if testing.Short() || os.Getenv("BALLAST_BACKEND") != "" {
		t.Skip("one backend is enough")
	}
	longLine := func(start, repeated string) string { // a gzip stream may have many members
		return filetest.Gzip(start) + strings.Repeat(filetest.Gzip(strings.Repeat(repeated, 1e6/len(repeated))), 250)
	}
	widest := []byte("1 1:1\n2")
	for index := 70_000; len(widest) < 64<<20/128-20; index-- {
		widest = fmt.Appendf(widest, " %d:1", index)
	}
	for _, c := range []struct {
		text, want string
		mebibytes  int64
	}{
		{longLine("1", " 1:1"), "1/128 of -memory", 64},
		{longLine("1 1:1 #", "x"), "1/128 of -memory", 64},
		{longLine("1", " 1:1"), "index 1 appears more than once", 400},
		{string(widest), "step   1", 64},
		{strings.Repeat("1 1:1\n2 2:1\n", 1_750_000), "step   1", 140},
		{"1 1:1\n" + strings.Repeat("1\n2\n", 1_750_000), "step   1", 140},
	} {
		child := backendtest.Command(t, "-test.run=^"+t.Name()+"$")
		child.Env = append(child.Env, "BALLAST_TEST_FILE="+clitest.WriteFile(t, c.text), fmt.Sprint("BALLAST_TEST_MEMORY=", c.mebibytes, "MiB"), "BALLAST_THREADS=2")
		output, err := child.CombinedOutput()
		var peak int64
		if _, scanErr := fmt.Sscan(string(output), &peak); err != nil || scanErr != nil || peak > c.mebibytes<<20 || !strings.Contains(string(output), c.want) {
			t.Errorf("%v; want %q within %d MiB, but got %s", err, c.want, c.mebibytes, output)
		}
		t.Logf("%d MiB of %d", peak>>20, c.mebibytes)
	}
}

func TestOutputIsTheSameOnEveryCPU(t *testing.T) {
	clitest.SameOnEveryCPU(t, program, "-rows 3000 -cols 300 -intercept", "-rows 1000 -cols 20 -classes 3")
}

func TestInterruptStopsAtOnce(t *testing.T) {
	clitest.Interrupt(t, program, "backend:", "shape:", "step   1")
}

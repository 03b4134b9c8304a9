//go:build mpi && cgo

package mpi_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas/sparse/libsvm"
	"github.com/ballast/ballast/internal/tests/filetest"
	"github.com/ballast/ballast/mmchain/mpi"
)

// write has one rank write a file, and returns once it has.
func write(t *testing.T, rank int, name, text string) string {
	check(t, world.Agree(nil))
	var err error
	if world.Rank() == rank {
		err = os.WriteFile(inDir(name), []byte(text), 0o600)
	}
	check(t, world.Agree(err))
	return inDir(name)
}

func TestLoadAgreesOnColumnsAndClasses(t *testing.T) {
	if !inJobs(t, 1, 2, 3) {
		return
	}
	lines := []string{"5 1:1\n5 1:2 2:1\n", "# no rows\n", "-1 4:3\n2 1:1\n"}
	expect := func(name, path string) {
		op, labels, err := mpi.Load[float64](t.Context(), world, path, nil)
		xty := make([]float64, 4)
		check(t, built[float64](t)(op, err).Xtu(t.Context(), xty, labels))
		classes, err := mpi.Classes(t.Context(), world, labels)
		if err != nil || !slices.Equal(xty, []float64{17, 5, 0, -3}) || !slices.Equal(classes, []float64{-1, 2, 5}) {
			t.Errorf("%s: rank %d got %v, the classes %v, and %v", name, world.Rank(), xty, classes, err)
		}
	}
	savings := filetest.Savings(strings.Join(lines, ""))
	for _, name := range slices.Sorted(maps.Keys(savings)) {
		expect(name, write(t, 0, "all", savings[name]))
	}
	for rank := range world.Size() {
		write(t, rank, fmt.Sprint("part", rank), strings.Join(lines[3*rank/world.Size():3*(rank+1)/world.Size()], ""))
	}
	expect("a file each", inDir("part{rank}"))
}

func TestManyClasses(t *testing.T) {
	if !inJobs(t, 3) {
		return
	}
	var own, want []float32
	for i := range 12_288 {
		if want = append(want, float32(i)); i%3 == world.Rank() || i%2 == 0 && world.Rank() == 1 {
			own = append(own, float32(i), float32(i))
		}
	}
	slices.Reverse(own)
	if got, err := mpi.Classes(t.Context(), world, own); err != nil || !slices.Equal(got, want) {
		t.Errorf("rank %d got %d classes, and %v", world.Rank(), len(got), err)
	}
}

func TestABadFileOnOneRankReachesAll(t *testing.T) {
	if !inJobs(t, 3) {
		return
	}
	load := func(path string) error {
		_, _, err := mpi.Load[float64](t.Context(), world, path, nil)
		return err
	}
	good := strings.Repeat("1 1:1\r\n", 50)
	err := load(write(t, 0, "bad", good+"1 0:1\r\n"+good))
	expectFault(t, err, 1, libsvm.ErrZeroIndex, "bad: libsvm: line 51")
	if parse, ok := errors.AsType[*libsvm.ParseError](err); !ok || parse.Line != 51 {
		t.Errorf("rank %d lacks the line of %v", world.Rank(), err)
	}

	write(t, 0, "part0", good)
	write(t, 1, "part1", good)
	expectFault(t, load(inDir("part{rank}")), 2, fs.ErrNotExist, "part2")
	expectFault(t, load(strings.Replace(write(t, 0, "many3", good), "many3", "many{rank}", 1)), 0, fs.ErrExist, "no rank would read")
	expectFault(t, load(inDir("part", world.Rank()/2)), 2, mpi.ErrOutOfStep, "put {rank} in the path")
	check(t, os.MkdirAll(inDir("host", world.Rank()), 0o700))
	path := inDir("host", world.Rank(), "/train")
	check(t, os.WriteFile(path, []byte(onRank(2, good+good, good)), 0o600))
	expectFault(t, load(path), 2, mpi.ErrOutOfStep, "700 bytes")
}

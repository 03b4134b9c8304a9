//go:build mpi && cgo

package libmpi

/*
// Only some systems have mpi.pc. With the tag mpicc, the flags come from CC, or from CGO_CFLAGS and CGO_LDFLAGS.
#cgo !mpicc pkg-config: mpi
#include <mpi.h>

// MPI's constants may be macros that cgo cannot evaluate.
static MPI_Comm world(void) { return MPI_COMM_WORLD; }
static MPI_Datatype byte(void) { return MPI_BYTE; }
static MPI_Info no_info(void) { return MPI_INFO_NULL; }
static MPI_Errhandler errors_return(void) { return MPI_ERRORS_RETURN; }
*/
import "C"

import (
	"fmt"
	"strings"
	"unsafe"
)

// comm is MPI_COMM_WORLD. Its methods must run on the thread that called start.
type comm struct{ Place }

func check(call string, code C.int) error {
	if code == C.MPI_SUCCESS {
		return nil
	}
	var text [C.MPI_MAX_ERROR_STRING]C.char
	var length C.int
	if C.MPI_Error_string(code, &text[0], &length) != C.MPI_SUCCESS {
		return fmt.Errorf("%w: %s: code %d", ErrFailed, call, code)
	}
	return fmt.Errorf("%w: %s: %s", ErrFailed, call, C.GoStringN(&text[0], length))
}

// Version returns the library's name and version, for a message. MPI lets any thread ask for it, at any time.
func Version() string {
	var text [C.MPI_MAX_LIBRARY_VERSION_STRING]C.char
	var length C.int
	if C.MPI_Get_library_version(&text[0], &length) != C.MPI_SUCCESS {
		return "of unknown version"
	}
	// The details of the build follow a comma, or the first line.
	name, _, _ := strings.Cut(C.GoString(&text[0]), "\n")
	name, _, _ = strings.Cut(name, ",")
	return strings.Join(strings.Fields(name), " ")
}

func (c *comm) start() error {
	var started, level, rank, size, onHost C.int
	var host C.MPI_Comm
	if err := check("MPI_Initialized", C.MPI_Initialized(&started)); err != nil {
		return err
	}
	if started != 0 {
		return fmt.Errorf("%w: other code in this process has already called MPI_Init", ErrFailed)
	}
	for _, step := range []struct {
		name string
		call func() C.int
	}{
		{"MPI_Init_thread", func() C.int { return C.MPI_Init_thread(nil, nil, C.MPI_THREAD_FUNNELED, &level) }},
		{"MPI_Comm_set_errhandler", func() C.int { return C.MPI_Comm_set_errhandler(C.world(), C.errors_return()) }},
		{"MPI_Comm_rank", func() C.int { return C.MPI_Comm_rank(C.world(), &rank) }},
		{"MPI_Comm_size", func() C.int { return C.MPI_Comm_size(C.world(), &size) }},
		{"MPI_Comm_split_type", func() C.int { return C.MPI_Comm_split_type(C.world(), C.MPI_COMM_TYPE_SHARED, 0, C.no_info(), &host) }},
		{"MPI_Comm_size", func() C.int { return C.MPI_Comm_size(host, &onHost) }},
		{"MPI_Comm_free", func() C.int { return C.MPI_Comm_free(&host) }},
	} {
		if err := check(step.name, step.call()); err != nil {
			return err
		}
	}
	if level < C.MPI_THREAD_FUNNELED {
		return fmt.Errorf("%w: it was built without support for threads", ErrFailed)
	}
	c.Place = Place{Rank: int(rank), Size: int(size), OnHost: int(onHost)}
	return nil
}

// allGather sets all to the concatenation of every rank's own, in rank order.
func (c *comm) allGather(all, own []byte) error {
	n := c.pieceLength(all)
	return check("MPI_Allgather", C.MPI_Allgather(address(own[:n]), n, C.byte(), address(all), n, C.byte(), C.world()))
}

// allToAll sends the ith of the equal pieces of out to rank i, and fills in with the pieces received, in rank order.
func (c *comm) allToAll(in, out []byte) error {
	n := c.pieceLength(in)
	return check("MPI_Alltoall", C.MPI_Alltoall(address(out[:len(in)]), n, C.byte(), address(in), n, C.byte(), C.world()))
}

func (c *comm) pieceLength(all []byte) C.int {
	n := C.int(len(all) / c.Size)
	if int(n)*c.Size != len(all) {
		panic("libmpi: the buffer is not a piece for each rank")
	}
	return n
}

func address(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }

func (*comm) finalize() error {
	if err := check("MPI_Finalize", C.MPI_Finalize()); err != nil {
		return err
	}
	runExitHandlers()
	return nil
}

// abort ends every rank's process.
func (*comm) abort() error { return check("MPI_Abort", C.MPI_Abort(C.world(), 1)) }

//go:build mpi && cgo

package libmpi

/*
#cgo LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <mpi.h>

// This runs, once, what a shared library has registered with atexit, as dlclose does. An unknown handle runs nothing.
extern void __cxa_finalize(void *handle);

// library is the loaded shared library that contains an address.
typedef struct {
	ElfW(Addr) address, base;
	const ElfW(Phdr) *segments;
	int count;
} library;

static int find_library(struct dl_phdr_info *object, size_t size, void *result) {
	library *wanted = result;
	if (object->dlpi_name[0] == '\0') {
		return 0; // the program itself, whose exit handlers are not only MPI's
	}
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		if (segment->p_type == PT_LOAD && wanted->address - (object->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
			*wanted = (library){wanted->address, object->dlpi_addr, object->dlpi_phdr, object->dlpi_phnum};
			return 1;
		}
	}
	return 0;
}

static void run_exit_handlers(void) {
#ifdef MPICH
	library mpi = {.address = (ElfW(Addr))dlsym(RTLD_DEFAULT, "PMPI_Finalize")};
	dl_iterate_phdr(find_library, &mpi);
	// A library's handle is the address of its __dso_handle. That symbol is hidden, but it is a word of the library's
	// data that points to itself. Any other such word is an unknown handle, and so does no harm.
	for (int i = 0; i < mpi.count; i++) {
		const ElfW(Phdr) *segment = &mpi.segments[i];
		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W)) {
			continue;
		}
		ElfW(Addr) start = mpi.base + segment->p_vaddr, end = start + segment->p_filesz;
		ElfW(Addr) aligned = (start + sizeof(void *) - 1) / sizeof(void *) * sizeof(void *);
		for (void **word = (void **)aligned; (ElfW(Addr))(word + 1) <= end; word++) {
			if (*word == word) {
				__cxa_finalize(word);
			}
		}
	}
#endif
}
*/
import "C"

// runExitHandlers does what MPICH and the libraries derived from it leave until the process exits. Call it after
// MPI_Finalize.
//
// Recent versions of MPICH take leave of the launcher only in a handler that they register with atexit, and a Go
// program exits without running those. The launcher would take the first rank that exits for a lost one, and kill the
// others before they had written their results. MPICH has no function or setting that takes leave sooner.
func runExitHandlers() { C.run_exit_handlers() }

//go:build mpi && cgo && unix

package libmpi

/*
#cgo linux LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>

// UCX takes signals as soon as it is loaded. This runs after the linked libraries are loaded, and before Go starts.
__attribute__((constructor)) static void keep_ucx_from_signals(void) {
	void (*give_back)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, "ucs_debug_disable_signals");
	if (give_back != NULL) {
		// Go must find the signals as the process inherited them. Otherwise it would not honour nohup.
		give_back();
		return;
	}
	// MPI_Init may load UCX, while other goroutines are running and need their handlers.
	// Go reads the process's first environment, so neither os.Environ nor a child process gets these.
	setenv("UCX_ERROR_SIGNALS", "", 0);
	setenv("UCX_DEBUG_SIGNO", "0", 0);
}

// handlers is how the process takes each signal, and the stack on which this thread does so.
typedef struct {
	struct sigaction of[NSIG];
	stack_t stack;
} handlers;

static void save_handlers(handlers *saved) {
	for (int number = 1; number < NSIG; number++) {
		sigaction(number, NULL, &saved->of[number]);
	}
	sigaltstack(NULL, &saved->stack);
}

// A transport may make its progress on these signals. Go needs none of them.
static int may_drive_transport(int number) {
#ifdef SIGRTMIN
	if (number >= SIGRTMIN) {
		return 1;
	}
#endif
	return number == SIGALRM || number == SIGIO;
}

static void restore_handlers(const handlers *saved) {
	for (int number = 1; number < NSIG; number++) {
		struct sigaction now;
		if (sigaction(number, NULL, &now) != 0 || now.sa_handler == saved->of[number].sa_handler) {
			continue;
		}
		if (now.sa_handler == saved->of[SIGSEGV].sa_handler) {
			continue; // Go's own handler: another goroutine has called signal.Notify meanwhile
		}
		if (may_drive_transport(number)) {
			now.sa_flags |= SA_ONSTACK; // a goroutine's stack is too small for a handler in C
			sigaction(number, &now, NULL);
		} else {
			sigaction(number, &saved->of[number], NULL);
		}
	}
	sigaltstack(&saved->stack, NULL);
}
*/
import "C"

// keepingSignals makes a call that starts or stops MPI, and then puts back the signal handlers that it replaced.
// The goroutine must be locked to its thread.
//
// Go needs SIGSEGV to turn a nil dereference into a panic, SIGURG to preempt goroutines, and the rest for os/signal.
// UCX, PSM, libfabric and MPI libraries themselves take some of them, mostly to print a backtrace or to remove files.
// Each has its own switch for that, or none, so this does not depend on which of them is loaded.
func keepingSignals(call func() error) error {
	saved := new(C.handlers)
	C.save_handlers(saved)
	defer C.restore_handlers(saved)
	return call()
}

package ranks

import (
	"slices"
	"strconv"
)

// Launch is what a launcher has told this process, through its environment, about the size of the job.
type Launch struct {
	Launcher string // its name, for a message
	Setting  string // the variable and its value
	Ranks    int
	AtLeast  bool // the job may have more ranks than that
}

// meaning is what a launcher's variable holds.
type meaning int

const (
	jobSize  meaning = iota
	hostSize         // the ranks on this host, so the job has at least as many
	ownRank          // counted from 0, so the job has more
)

type variable struct {
	name     string
	holds    meaning
	launcher string
}

const (
	openMPISize  = "OMPI_COMM_WORLD_SIZE"
	mvapich2Size = "MV2_COMM_WORLD_SIZE"
	mvapichSize  = "MVP_COMM_WORLD_SIZE"
	hydraOnHost  = "MPI_LOCALNRANKS"
	pmiSize      = "PMI_SIZE"
	slurmSize    = "SLURM_STEP_NUM_TASKS"
)

// variables has those that give the job's size first, since they make the better message.
// SLURM_NTASKS is not among them: it describes an allocation, in which a script or a shell may start a plain process.
var variables = []variable{
	{openMPISize, jobSize, "Open MPI's mpirun"},
	{mvapich2Size, jobSize, "MVAPICH's launcher"},
	{mvapichSize, jobSize, "MVAPICH's launcher"},
	{pmiSize, jobSize, "a PMI launcher (the mpiexec of MPICH or Intel MPI, or srun)"},
	{slurmSize, jobSize, "Slurm's srun"},
	{hydraOnHost, hostSize, "the mpiexec of MPICH or Intel MPI"},
	{"PMIX_RANK", ownRank, "a PMIx launcher"},
	{"PMI_RANK", ownRank, "a PMI launcher"},
	{"PMI_ID", ownRank, "a PMI launcher"},
	{"PALS_RANKID", ownRank, "Cray's mpiexec"},
	{"ALPS_APP_PE", ownRank, "Cray's aprun"},
}

// LargerLaunch reports whether a launcher has started more ranks than the size of the world that this process has joined.
// Then there are several worlds, and each would take itself for the whole job. It reads the environment with getenv.
//
// Launchers nest, and a process inherits the variables of the outer ones. So one that announces fewer ranks than have
// really joined is not the one that started them.
func LargerLaunch(size int, getenv func(string) string) (Launch, bool) {
	all := launches(getenv)
	if size > 1 && slices.ContainsFunc(all, func(l Launch) bool { return l.Ranks == size && !l.AtLeast }) {
		return Launch{}, false // the launcher that the ranks joined through, whatever an outer one says
	}
	for _, l := range all {
		if l.Ranks > size {
			return l, true
		}
	}
	return Launch{}, false
}

// launches returns every announcement that may be meant for this process.
func launches(getenv func(string) string) (all []Launch) {
	inShell := inSlurmShell(getenv)
	underMpirun := getenv(openMPISize)+getenv(mvapich2Size)+getenv(mvapichSize)+getenv(hydraOnHost) != ""
	for _, v := range variables {
		value := getenv(v.name)
		n, err := strconv.ParseUint(value, 10, 30) // so that n+1 fits any int
		switch {
		case err != nil:
			continue
		case inShell && (v.name == slurmSize || v.name == pmiSize):
			continue // srun sets both, for a step that this process is no task of
		case underMpirun && v.name == slurmSize:
			continue // mpirun starts its daemons with srun, so this counts hosts
		}
		l := Launch{Launcher: v.launcher, Setting: v.name + "=" + value, Ranks: int(n), AtLeast: v.holds != jobSize}
		if v.holds == ownRank {
			l.Ranks++
		}
		all = append(all, l)
	}
	return all
}

// inSlurmShell reports whether the variables of a Slurm step have only been inherited: by the shell of srun --pty, or by
// a batch script that was submitted from a step. Both run as task 0. If this is a real task 0 after all, the step's
// other tasks still find the fault.
func inSlurmShell(getenv func(string) string) bool {
	step, job := getenv(slurmSize), getenv("SLURM_NTASKS")
	hasTerminal := getenv("SLURM_PTY_PORT") != ""
	ofAnotherJob := step != "" && job != "" && step != job
	return getenv("SLURM_PROCID") == "0" && (hasTerminal || ofAnotherJob)
}

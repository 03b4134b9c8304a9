package ranks

import (
	"strings"
	"testing"
)

func TestLargerLaunch(t *testing.T) {
	const (
		task0 = "SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0 "
		task1 = "SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=1 "
		shell = task0 + "SLURM_PTY_PORT=4000 PMI_SIZE=4 PMI_RANK=0 "
	)
	for _, c := range []struct {
		name, environment string
		size              int
		setting           string // that is larger, if any
		ranks             int
	}{
		{"no launcher", "", 1, "", 0},
		{"not counts", "OMPI_COMM_WORLD_SIZE=two PMI_SIZE=-2 PMIX_RANK=4294967294", 1, "", 0},

		{"Open MPI", "OMPI_COMM_WORLD_SIZE=2 PMIX_RANK=1", 1, "OMPI_COMM_WORLD_SIZE=2", 2},
		{"Hydra", "PMI_SIZE=3 PMI_RANK=0 MPI_LOCALNRANKS=2", 1, "PMI_SIZE=3", 3},
		{"Hydra with a port", "PMI_ID=0 MPI_LOCALNRANKS=2", 1, "MPI_LOCALNRANKS=2", 2},
		{"Hydra with a port, a rank a host", "PMI_ID=1 MPI_LOCALNRANKS=1", 1, "PMI_ID=1", 2},
		{"MVAPICH2", "MV2_COMM_WORLD_SIZE=2", 1, "MV2_COMM_WORLD_SIZE=2", 2},
		{"MVAPICH", "MVP_COMM_WORLD_SIZE=2", 1, "MVP_COMM_WORLD_SIZE=2", 2},
		{"PMIx", "PMIX_RANK=2", 1, "PMIX_RANK=2", 3},
		{"PMI", "PMI_RANK=1", 1, "PMI_RANK=1", 2},
		{"PALS", "PALS_RANKID=1", 1, "PALS_RANKID=1", 2},
		{"ALPS", "ALPS_APP_PE=1", 1, "ALPS_APP_PE=1", 2},
		{"srun", task0, 1, "SLURM_STEP_NUM_TASKS=4", 4},
		{"srun with PMIx", task0 + "PMIX_RANK=0", 1, "SLURM_STEP_NUM_TASKS=4", 4},
		{"a world for each host", task1, 2, "SLURM_STEP_NUM_TASKS=4", 4},

		{"one rank", "OMPI_COMM_WORLD_SIZE=1 PMIX_RANK=0", 1, "", 0},
		{"all joined", "PMI_SIZE=3 PMI_RANK=2 MPI_LOCALNRANKS=2", 3, "", 0},
		{"all joined by PMIx", "PMIX_RANK=2", 3, "", 0},
		{"all joined by srun", task1, 4, "", 0},

		{"salloc", "SLURM_NTASKS=4", 1, "", 0},
		{"salloc's interactive step", "SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=1 SLURM_PROCID=0 SLURM_PTY_PORT=4000", 1, "", 0},
		{"sbatch", "SLURM_NTASKS=4 SLURM_PROCID=0", 1, "", 0},
		{"sbatch from a step", task0 + "SLURM_NTASKS=3", 1, "", 0},
		{"srun --preserve-env", task1 + "SLURM_NTASKS=8", 1, "SLURM_STEP_NUM_TASKS=4", 4},
		{"the shell of srun --pty", shell, 1, "", 0},
		{"srun in that shell", shell + "SLURM_PROCID=1", 1, "PMI_SIZE=4", 4},
		{"srun without PMI, in a shell that had it", task1 + "PMI_SIZE=1 PMI_RANK=0", 1, "SLURM_STEP_NUM_TASKS=4", 4},
		{"Open MPI in that shell", shell + "OMPI_COMM_WORLD_SIZE=2", 1, "OMPI_COMM_WORLD_SIZE=2", 2},
		{"Hydra in that shell", shell + "PMI_SIZE=2 MPI_LOCALNRANKS=2", 1, "MPI_LOCALNRANKS=2", 2},

		{"one rank under daemons that srun started", task1 + "OMPI_COMM_WORLD_SIZE=1", 1, "", 0},
		{"one rank under Hydra's daemons", task1 + "PMI_SIZE=1 MPI_LOCALNRANKS=1", 1, "", 0},
		{"an outer launcher of more", task1 + "PMI_SIZE=4 PMI_RANK=3 OMPI_COMM_WORLD_SIZE=2", 2, "", 0},
		{"an outer launcher of fewer", "SLURM_STEP_NUM_TASKS=1 PMIX_RANK=1", 2, "", 0},
		{"an outer launcher of one", "OMPI_COMM_WORLD_SIZE=1 PMI_SIZE=2", 1, "PMI_SIZE=2", 2},
	} {
		environment := map[string]string{}
		for setting := range strings.FieldsSeq(c.environment) {
			name, value, _ := strings.Cut(setting, "=")
			environment[name] = value
		}
		got, larger := LargerLaunch(c.size, func(name string) string { return environment[name] })
		if larger != (c.setting != "") || got.Setting != c.setting || got.Ranks != c.ranks {
			t.Errorf("%s: got %+v and %v, want %d ranks from %q", c.name, got, larger, c.ranks, c.setting)
		}
	}
}

package command

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/ballast/ballast/examples/internal/cli"
	"github.com/ballast/ballast/examples/internal/dataset"
)

// config is the flags that every program has.
type config struct {
	zeroBased, verbose bool
	recipe             dataset.Recipe
	machine            dataset.Machine
}

func (p Program) flagSet(c *config) (*flag.FlagSet, Task) {
	flags := flag.NewFlagSet(p.Name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.IntVar(&c.recipe.Rows, "rows", 2_000_000, "rows of the generated problem")
	flags.IntVar(&c.recipe.Cols, "cols", 1000, "columns of the generated problem")
	flags.IntVar(&c.recipe.PerRow, "per-row", 10, "mean entries in a row of the generated problem")
	if c.recipe.Classes = 1; p.Classifies {
		flags.IntVar(&c.recipe.Classes, "classes", 2, "classes of the generated problem")
	}
	flags.BoolVar(&c.zeroBased, "zero-based", false, "LIBSVM files count their columns from 0, as scikit-learn writes them")
	cli.SizeFlag(flags, &c.machine.Memory, "memory", "most memory for each process, a `SIZE` such as 2GiB; what does not fit goes to disk")
	flags.StringVar(&c.machine.SpillDir, "spill-dir", "", "the `directory` for what does not fit (default the temporary one)")
	flags.BoolVar(&c.verbose, "v", false, "show how the backend was chosen, and the whole plan")
	return flags, p.New(flags)
}

func (p Program) usage() string {
	var text strings.Builder
	fmt.Fprintf(&text, "usage: %s [flags] [FILE]\n\n%s a file, or a generated problem.\n", p.Name, p.Does)
	text.WriteString("FILE is in LIBSVM format, unless its name ends in .npy, .npz or .mtx. One array of an archive is FILE.npz:NAME.\n")
	text.WriteString("Built with -tags mpi, it runs under mpirun. Each rank reads its part of FILE, or all of a LIBSVM FILE with {rank} in its name.\n\n")
	flags, _ := p.flagSet(new(config))
	flags.SetOutput(&text)
	flags.PrintDefaults()
	return text.String()
}

func (p Program) parseFlags(job *Job, args []string) (Task, error) {
	c := &job.config
	flags, task := p.flagSet(c)
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	job.Path = flags.Arg(0)
	given := cli.Given(flags)
	switch err := task.Check(given); {
	case given["memory"] && c.machine.Memory == 0:
		return nil, errors.New("-memory is 0")
	case flags.NArg() > 1:
		return nil, fmt.Errorf("unexpected %q: give one FILE, after the flags", flags.Arg(1))
	case flags.NArg() == 1 && job.Path == "":
		return nil, errors.New("FILE is an empty string")
	case err != nil:
		return nil, err
	case job.Path == "" && c.zeroBased && !given["test"]:
		return nil, errors.New("-zero-based describes a FILE, but none is given")
	case c.zeroBased && !dataset.HasLabels(job.Path) && !given["test"]:
		return nil, errors.New("-zero-based is only for LIBSVM files")
	case job.Path == "":
		return task, p.checkRecipe(c.recipe)
	}
	for _, name := range []string{"rows", "cols", "per-row", "classes"} {
		if given[name] {
			return nil, fmt.Errorf("-%s describes a generated problem, so it cannot go with a FILE", name)
		}
	}
	return task, nil
}

func (p Program) checkRecipe(r dataset.Recipe) error {
	switch {
	case r.Rows < 1:
		return fmt.Errorf("-rows is %d, but must be at least 1", r.Rows)
	case r.Cols < 1 || r.Cols > math.MaxInt32:
		return fmt.Errorf("-cols is %d, but must be from 1 to %d", r.Cols, math.MaxInt32)
	case r.PerRow < 1 || r.PerRow > r.Cols:
		return fmt.Errorf("-per-row is %d, but must be from 1 to -cols, which is %d", r.PerRow, r.Cols)
	case p.Classifies && (r.Classes < 2 || r.Classes > math.MaxInt32):
		return fmt.Errorf("-classes is %d, but must be from 2 to %d", r.Classes, math.MaxInt32)
	}
	return nil
}

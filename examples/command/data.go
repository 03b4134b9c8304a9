package command

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ballast/ballast/examples/internal/dataset"
	"github.com/ballast/ballast/mmchain"
)

// Data is this rank's rows, with their labels. It is closed by the next call of Data or Read, or when the task ends.
type Data struct {
	X *mmchain.Operator[float64]
	Y []float64
	// Rows counts those of all ranks.
	Rows int64
}

// Data reads the FILE argument, or else generates the problem that the flags describe.
func (j *Job) Data(ctx context.Context) (Data, error) {
	if j.Path != "" {
		return j.Read(ctx, j.Path, j.Labels)
	}
	if err := j.closeData(); err != nil {
		return Data{}, err
	}
	j.Log.Print("data: generated at random; name a LIBSVM, .npy, .npz or .mtx file to use your own")
	return j.adopt(dataset.Generate(ctx, j.config.machine, j.config.recipe))
}

// Read puts a file into an operator. Unless its name ends in .npy, .npz or .mtx, it is in LIBSVM format. Those others have their
// labels in a second file, or none if that name is empty. One array of an archive is FILE.npz:NAME.
func (j *Job) Read(ctx context.Context, path, labels string) (Data, error) {
	if err := j.closeData(); err != nil {
		return Data{}, err
	}
	j.Log.Printf("data: %s", path)
	if err := j.World.Agree(dataset.Check(path)); err != nil {
		return Data{}, err
	}
	return j.adopt(dataset.Load(ctx, j.config.machine, dataset.File{Name: path, Labels: labels, ZeroBased: j.config.zeroBased}))
}

func (j *Job) adopt(x dataset.Matrix, y []float64, err error) (Data, error) {
	if err != nil {
		return Data{}, err
	}
	j.opened = x
	_, cols := x.Dims()
	j.Log.Printf("shape: %d rows × %d columns, %d entries, in %s", x.AllRows, cols, x.AllEntries, j.elapsed())
	return Data{x.Operator, y, x.AllRows}, nil
}

// closeData frees the memory of earlier data, since -memory is for all that is open.
func (j *Job) closeData() (err error) {
	if j.opened.Operator != nil {
		err, j.opened = j.opened.Close(), dataset.Matrix{}
	}
	return err
}

// LogPlan shows the operator's plan: in one line, or whole with -v. During a fit it has the solver's vectors too.
func (j *Job) LogPlan(x *mmchain.Operator[float64]) {
	p := x.Plan()
	if j.config.verbose {
		j.Log.Print(p)
		return
	}
	where := "all in memory"
	if p.DiskBytes > 0 {
		where = fmt.Sprintf("with %s from disk on each pass", humanize.IBytesN(uint64(p.DiskBytes), 3))
	}
	j.Log.Printf("plan: at most %s, %s (-v has the details)", humanize.IBytesN(uint64(p.PeakBytes), 3), where)
}

// LogElapsed shows the time since the program started.
func (j *Job) LogElapsed() { j.Log.Printf("elapsed: %s", j.elapsed()) }

func (j *Job) elapsed() string { return fmt.Sprintf("%.2f s", time.Since(j.started).Seconds()) }

// CheckOutput reports, before any long work, whether the file that a flag names has no folder, or is FILE or one of the other
// inputs. An empty path is no mistake. Only rank 0 looks, since only it writes.
func (j *Job) CheckOutput(flag, path string, inputs ...string) error {
	if path == "" || j.World.Rank() > 0 {
		return nil
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	output, _ := os.Stat(path) // it need not exist
	for _, input := range append(inputs, j.Path, j.Labels) {
		if info, err := os.Stat(dataset.PathOf(input)); err == nil && os.SameFile(info, output) {
			return fmt.Errorf("%s would overwrite the data in %s", flag, input)
		}
	}
	return nil
}

package command

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"strings"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/examples/internal/dataset"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/glm"
)

// Fitting is the [Task] of a program that fits a linear model, saves it or loads one, and scores it.
type Fitting struct {
	// Fit trains the model. The options come from the flags.
	Fit func(ctx context.Context, data Data, options glm.Options[float64]) (*glm.Model[float64], glm.Report, error)
	// Describe returns one line on a score, which is printed for the training data, and after "test " for the test data.
	Describe func(glm.Score) string
	// Classifies says which kind of model -load accepts.
	Classifies bool
	// MostSteps is the default of -iterations.
	MostSteps int

	options            glm.Options[float64]
	iterations         int
	save, load, test   string
	labels, testLabels string
}

// With defines the flags -lambda, -intercept, -iterations, -save, -load, -test, -labels and -test-labels, and returns the task.
func (f Fitting) With(flags *flag.FlagSet) Task {
	flags.Float64Var(&f.options.Lambda, "lambda", 1, "strength of the L2 penalty")
	flags.BoolVar(&f.options.Intercept, "intercept", false, "fit an intercept, which is not penalised")
	flags.IntVar(&f.iterations, "iterations", f.MostSteps, "most steps to take")
	flags.StringVar(&f.save, "save", "", "write the model to this `MODEL` file, as JSON")
	flags.StringVar(&f.load, "load", "", "take the model from this `MODEL` file, and do not train")
	flags.StringVar(&f.test, "test", "", "also score the model on this `FILE`")
	flags.StringVar(&f.labels, "labels", "", "the `FILE` of labels for a .npy, .npz or .mtx matrix: one of those, or text with one on each line")
	flags.StringVar(&f.testLabels, "test-labels", "", "the `FILE` of labels for -test")
	return fitting{&f}
}

type fitting struct{ *Fitting }

func (f fitting) Check(given map[string]bool) error {
	for _, name := range []string{"lambda", "intercept", "iterations"} {
		if given[name] && given["load"] {
			return fmt.Errorf("-%s is for training, which -load leaves out", name)
		}
	}
	for name, path := range map[string]string{"save": f.save, "load": f.load, "test": f.test, "labels": f.labels, "test-labels": f.testLabels} {
		if given[name] && path == "" {
			return fmt.Errorf("-%s is an empty string", name)
		}
	}
	if lambda := f.options.Lambda; !(lambda >= 0) || math.IsInf(lambda, 1) {
		return fmt.Errorf("-lambda is %v, but must be finite and at least 0", lambda)
	}
	if f.iterations < 0 {
		return fmt.Errorf("-iterations is %d, but must be at least 0", f.iterations)
	}
	return nil
}

// Run prints the test data's line, the training data's, and last the objective. With -load and -test and no FILE, it prints
// only the first.
func (f fitting) Run(ctx context.Context, job *Job) error {
	job.Labels = f.labels
	if err := job.World.Agree(f.checkFiles(job)); err != nil {
		return err
	}
	model, summary, outcome, err := f.obtain(ctx, job)
	if err == nil && f.save != "" {
		if job.World.Rank() == 0 {
			err = model.Save(f.save)
		}
		err = job.World.Agree(err)
	}
	if err == nil && f.test != "" {
		var score glm.Score
		score, err = f.scoreFile(ctx, job, model)
		if summary = "test " + f.Describe(score) + "\n" + summary; f.Classifies && math.IsInf(score.Loss, 1) {
			job.Log.Printf("warning: some labels of %s are none of the model's classes, %v, and count as wrong", f.test, model.Classes)
		}
	}
	if err != nil {
		return err
	}
	if job.LogElapsed(); outcome != "" {
		job.Log.Print(outcome)
	}
	_, err = fmt.Fprint(job.Stdout, summary)
	return err
}

// obtain trains or loads the model. It returns the lines on the training data, and how the training ended.
func (f fitting) obtain(ctx context.Context, job *Job) (model *glm.Model[float64], summary, outcome string, err error) {
	if f.load != "" {
		if model, err = f.loadModel(job); err != nil || job.Path == "" && f.test != "" {
			return model, "", "", err
		}
	}
	data, err := job.Data(ctx)
	if err == nil && model == nil {
		model, outcome, err = f.train(ctx, job, data)
	}
	if err != nil {
		return nil, "", "", err
	}
	score, err := scoreOn(ctx, model, data, job.Path)
	return model, fmt.Sprintf("%s\nobjective: %#.12g\n", f.Describe(score), score.Objective), outcome, err
}

func (f fitting) loadModel(job *Job) (*glm.Model[float64], error) {
	model, err := glm.Load[float64](f.load)
	if err == nil && (f.Classifies != (len(model.Classes) > 0) || model.Family == glm.Poisson) {
		err = fmt.Errorf("%s has a %s model, which is not this program's kind", f.load, model.Family)
	}
	return model, job.World.Agree(err)
}

func (f fitting) train(ctx context.Context, job *Job, data Data) (model *glm.Model[float64], outcome string, err error) {
	options := f.options
	options.Tolerance = 1e-13 // 12 digits of the objective are printed
	if options.MaxSteps = f.iterations; f.iterations == 0 {
		options.MaxSteps = -1
	}
	options.Progress = func(r glm.Report) {
		if r.Steps == 0 {
			job.LogPlan(data.X)
		}
		job.Log.Printf("step %3d  objective %-#17.12g  gradient %.2e  passes %d", r.Steps, r.Objective, r.Gradient, r.Passes)
	}
	if model, _, err = f.Fit(ctx, data, options); model != nil && f.Classifies {
		job.Log.Printf("model: %s, %d classes", model.Family, len(model.Classes))
	}
	switch {
	case err == nil:
		return model, "converged", nil
	case errors.Is(err, glm.ErrNotConverged): // the model is the best so far
		return model, strings.TrimPrefix(err.Error(), "glm: "), nil
	case job.Path != "":
		err = fmt.Errorf("%s: %w", job.Path, err)
	}
	return nil, "", err
}

// checkFiles finds a mistyped name before the training, and not after it.
func (f fitting) checkFiles(job *Job) error {
	if err := cmp.Or(checkLabels(job.Path, "-labels", f.labels), checkLabels(f.test, "-test-labels", f.testLabels)); err != nil {
		return err
	}
	for _, name := range []string{f.labels, f.test, f.testLabels} {
		if err := dataset.Check(name); err != nil && name != "" {
			return err
		}
	}
	return job.CheckOutput("-save", f.save, f.test, f.testLabels)
}

func checkLabels(data, flag, labels string) error {
	switch needsLabels := !dataset.HasLabels(data); {
	case needsLabels && labels == "":
		return fmt.Errorf("%s is a matrix without labels; name their file with %s", data, flag)
	case !needsLabels && labels != "":
		return fmt.Errorf("%s is only for data in a .npy, .npz or .mtx file", flag)
	}
	return nil
}

func (f fitting) scoreFile(ctx context.Context, job *Job, model *glm.Model[float64]) (glm.Score, error) {
	data, err := job.Read(ctx, f.test, f.testLabels)
	if err != nil {
		return glm.Score{}, err
	}
	return scoreOn(ctx, model, data, f.test)
}

// scoreOn allows for a LIBSVM file whose last column differs from the model's, since that format has no count of columns.
// A feature that the model never saw counts for nothing.
func scoreOn(ctx context.Context, model *glm.Model[float64], data Data, name string) (glm.Score, error) {
	resized, w := *model, model.Coefficients
	_, cols := data.X.Dims()
	if cols != w.Rows && !dataset.HasLabels(name) {
		return glm.Score{}, fmt.Errorf("%s has %d columns, but the model has %d", name, cols, w.Rows)
	}
	resized.Coefficients = w.Slice(0, min(cols, w.Rows), 0, w.Cols)
	if cols > w.Rows {
		// Planning for them first turns an absurd index into an error.
		if err := data.X.Replan(ctx, mmchain.MaxRightColumns(w.Cols)); err != nil {
			return glm.Score{}, err
		}
		resized.Coefficients = blas.NewMatrix[float64](cols, w.Cols)
		copy(resized.Coefficients.Data, w.Data)
	}
	score, err := resized.Score(ctx, data.X, data.Y)
	unused := blas.Nrm2(w.Data[min(cols, w.Rows)*w.Cols:]) // which the penalty counts all the same
	score.Objective += model.Lambda / 2 * unused * unused
	return score, err
}

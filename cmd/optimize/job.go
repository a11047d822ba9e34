package main

import (
	"context"
	"os"
	"slices"
	"strings"

	"optimize/internal/batch"
	"optimize/internal/data"
	"optimize/internal/external"
	"optimize/internal/model"
	"optimize/internal/parse"
	"optimize/internal/plot"
	"optimize/internal/solver"
)

// A job is a command with its inputs read and checked, ready to run.
type job struct {
	*app
	*options
	inputs inputs

	columns  []string
	compiled *model.Compiled
	dataset  *model.Dataset
	sweep    *batch.Sweep
	cases    *data.Cases

	picture, residualsFile *output
	pictureFormat          plot.Format
}

func (a *app) newJob(o *options, args []string) (*job, error) {
	j := &job{app: a, options: o, inputs: inputs{stdin: a.stdin}}
	o.spec.Central, o.strategy.ConjugateGradients = o.diff == "central", o.linear == "cg"
	o.strategy.MaxIter, o.strategy.NoSteps = max(0, o.maxIter), o.maxIter == 0
	steps := []func() error{func() error { return j.takeArguments(args) }, j.checkFlags, j.readStarts, j.openCases, j.compile}
	for _, step := range steps {
		if err := step(); err != nil {
			j.close()
			return nil, err
		}
	}
	return j, nil
}

func (j *job) close() {
	for _, f := range j.inputs.files {
		f.Close()
	}
	j.picture.discard()
	j.residualsFile.discard()
}

// takeArguments finds the formula, and a fit's file.
func (j *job) takeArguments(args []string) (err error) {
	name := string(j.strategy.Method)
	switch {
	case j.exec != "" && j.file != "":
		return usage("", "--exec and --file both give the objective")
	case j.exec != "":
		j.spec.Program, err = external.New(j.exec, j.timeout)
		j.timeout = 0
	case j.file != "":
		j.spec.Formula, err = j.inputs.readFormula(j.file)
	case len(args) == 0:
		return usage("see optimize "+name+" --help for examples", "%s needs a formula", name)
	default:
		j.spec.Formula, args = args[0], args[1:]
	}
	if j.spec.Fit && len(args) == 1 && strings.Contains(args[0], "~") && !strings.Contains(j.spec.Formula, "~") {
		j.spec.Formula, args = args[0], []string{j.spec.Formula} // the file came first
	}
	if j.spec.Formula == "-" {
		return usage("to read the formula from stdin, write --file -", "- is no formula")
	}
	if j.spec.Fit && j.data == "" {
		if j.data = "-"; len(args) > 0 {
			j.data, args = args[0], args[1:]
		} else if isTerminal(os.Stdin) {
			return usage("give a FILE after the model, or pipe a table in", "fit needs data")
		}
	}
	if err != nil || len(args) == 0 {
		return err
	}
	hint := "put the whole formula in single quotes"
	if _, err := os.Stat(args[0]); err == nil && !j.spec.Fit {
		hint += "; give a table with --data"
	} else if len(args[0]) > 2 && args[0][0] == '-' {
		hint = "flags start with two dashes"
	} else if parse.Assignments(args[0])[0].Target != "" {
		hint = "join values with commas and no spaces, as in --start x=1,y=2"
	} else if j.exec != "" || j.file != "" {
		hint = "--exec and --file take the place of the formula"
	}
	return usage(hint, "unexpected argument %q", args[0])
}

// checkFlags refuses flags that contradict each other, or would do nothing.
func (j *job) checkFlags() (err error) {
	sweeps, many := j.options.sweep != nil, j.options.sweep != nil || j.each != "" || j.spec.By != ""
	asksTrace := j.trace && (j.strategy.Method == model.Solve || j.spec.Fit)
	for _, rule := range []struct {
		broken  bool
		message string
	}{
		{j.data == "" && (j.spec.Columns != nil || j.spec.Where != nil || j.spec.By != "" || j.spec.DropMissing), "--columns, --where, --by and --drop-missing need --data"},
		{j.analysis.AbsoluteSigma && j.spec.Sigma == "", "--absolute-sigma needs --sigma"},
		{sweeps && j.each != "" || j.spec.By != "" && (sweeps || j.each != ""), "only one of --sweep, --each and --by can be used at a time"},
		{(many || j.starts > 1) && (asksTrace || j.every > 0), "iterates are printed only for one case from one start"},
		{(sweeps || j.each != "" || many && !j.spec.Fit) && (j.plot != "" || j.residuals != ""), "--plot and --residuals take one problem, or a fit with --by"},
		{j.plot != "" && j.plot == j.residuals, "--plot and --residuals need different files"},
		{j.every > 0 && !j.trace, "--every needs --trace"},
		{j.spec.SubjectTo != nil && j.strategy.Choice == solver.WithLBFGS, "--method lbfgs takes no constraints; leave --method out, and solve will pick one that does"},
		{j.exec != "" && j.strategy.Choice != solver.Auto && j.strategy.Choice != solver.WithSimplex, "--exec has no derivatives, so its method is simplex"},
		{j.exec != "" && (j.analysis.Errors || j.strategy.Tol > 0 || j.data != ""), "--errors, --tol and --data need a formula, not --exec"},
	} {
		if rule.broken {
			return usage("", "%s", rule.message)
		}
	}
	if j.plot != "" {
		j.pictureFormat, err = plot.FormatOf(j.plot)
	}
	return err
}

func (j *job) readStarts() (err error) {
	for _, text := range j.start {
		start := model.Start{Text: text}
		if path, saved := strings.CutPrefix(text, "@"); saved {
			if start.Saved, err = j.inputs.readResult(j.spec.StartFlag, path); err != nil {
				return err
			}
		}
		j.spec.Start = append(j.spec.Start, start)
	}
	return nil
}

func (j *job) openCases() (err error) {
	if j.options.sweep != nil {
		if j.sweep, err = batch.ParseSweep(j.options.sweep); err == nil {
			j.spec.Varying = j.sweep.Names
		}
	}
	if j.each == "" {
		return err
	}
	r, name, err := j.inputs.open("--each", j.each)
	if err != nil {
		return err
	}
	if j.cases, err = data.OpenCases(r, name); err == nil {
		j.spec.Varying, j.spec.MayIgnoreVarying = j.cases.Names(), true
	}
	return err
}

// compile reads the data's header, then the formulas, and then the columns that they use.
func (j *job) compile() (err error) {
	var source *data.Source
	if j.data != "" {
		r, name, err := j.inputs.open("the data", j.data)
		if err != nil {
			return err
		}
		if source, err = data.Open(r, name); err != nil {
			return err
		}
		j.columns = source.Names()
	}
	if j.compiled, err = model.Compile(&j.spec, j.columns, j.jobs); err != nil {
		return err
	}
	if j.exec != "" || j.strategy.Choice == solver.WithSimplex {
		if err := j.compiled.OnlyBounds("the simplex method"); err != nil {
			return err
		}
	}
	j.dataset, err = j.compiled.Load(source)
	return err
}

// recompile returns a copy of the problem for one more goroutine. It compiled once, so it cannot fail.
func (j *job) recompile() *model.Compiled {
	c, _ := model.Compile(&j.spec, j.columns, 1)
	return c
}

func (j *job) run(ctx context.Context) (err error) {
	ctx = catchSignals(ctx, j.exec != "" || j.plot != "" || j.residuals != "") // these leave things to clear away
	if j.picture, err = j.inputs.create("--plot", j.plot); err != nil {
		return err
	}
	if j.residualsFile, err = j.inputs.create("--residuals", j.residuals); err != nil {
		return err
	}
	if j.spec.Varying != nil || j.spec.By != "" {
		return j.runCases(ctx)
	}
	in, err := j.compiled.Bind(j.dataset.All, nil)
	switch {
	case err != nil:
		return err
	case j.strategy.Method == inspect:
		return j.runInspect(ctx, in)
	case j.strategy.Method == compare:
		return j.runCompare(ctx, in)
	}
	return j.runOne(ctx, in)
}

// limited applies --timeout to one run.
func (j *job) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	if j.timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, j.timeout)
}

// tell writes to stderr, unless the user wants quiet or nobody is reading the results.
func (j *job) tell(texts ...[]byte) {
	if !j.quiet && j.stdout.Err() == nil {
		j.stderr.Write(slices.Concat(texts...))
	}
}

func (j *job) withErrors() bool { return j.spec.Fit || j.analysis.Errors }

func exitCode(status solver.Status) int {
	switch {
	case status.OK():
		return exitOK
	case status == solver.Interrupted:
		return exitInterrupted
	}
	return exitNoMinimum
}

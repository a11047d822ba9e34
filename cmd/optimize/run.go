package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"optimize/internal/analysis"
	"optimize/internal/batch"
	"optimize/internal/model"
	"optimize/internal/plot"
	"optimize/internal/report"
	"optimize/internal/solver"
)

// runOne solves one problem and prints it.
func (j *job) runOne(ctx context.Context, in *model.Instance) error {
	if err := j.checkOutputs(in); err != nil {
		return err
	}
	if in.Unknowns.N+in.Problem.Terms > 20_000 && j.data == "" && j.starts <= 1 {
		delayCollection()
	}
	var stream *report.Stream
	var observers []func(*solver.Point)
	if j.trace && j.print == nil {
		thinAfter := 0
		if j.format == report.Table && j.every == 0 {
			thinAfter = screenful(j.stdout.to)
		}
		if stream = report.NewStream(j.stdout, j.format, in, j.every, thinAfter); !j.final && j.starts <= 1 {
			observers = append(observers, stream.Observe)
		}
	}
	progress := j.showProgress(observers == nil || !isTerminal(j.stdout.to))
	if progress != nil {
		observers = append(observers, progress.observe)
	}
	path := &plot.Path{}
	if j.picture != nil && !in.Fit {
		observers = append(observers, record(path))
	}

	a, survey, err := j.minimize(ctx, in, together(observers))
	if progress.stop(); stream != nil {
		stream.Close(a)
	}
	if err != nil {
		return err
	}
	switch {
	case j.print != nil:
		j.stdout.Write(report.Picks(j.print, a))
	case stream == nil:
		report.WriteAnswer(j.stdout, j.format, a)
	}
	j.code = exitCode(a.Status)
	j.tell(report.Verdict(a), report.Roles(j.dataset, in))
	if stream != nil && j.format == report.Table && len(a.X) > report.ShownUnknowns {
		j.tell(fmt.Appendf(nil, "the table shows %d of %d unknowns; --format csv or json gives them all\n", report.ShownUnknowns, len(a.X)))
	}
	if survey != nil {
		j.tell(report.Survey(survey, in))
		if j.picture != nil && !in.Fit && ctx.Err() == nil { // draw the way from the start that won
			in.Run(ctx, j.strategy, survey.BestStart, record(path))
		}
	}
	return j.writeFiles(ctx, a, path)
}

// checkOutputs finds, before anything is printed, what could not be.
func (j *job) checkOutputs(in *model.Instance) error {
	if _, err := in.Reports(); err != nil {
		return err
	}
	return report.CheckPicks(j.print, in, j.withErrors())
}

func together(observers []func(*solver.Point)) func(*solver.Point) {
	switch len(observers) {
	case 0:
		return nil
	case 1:
		return observers[0]
	}
	return func(p *solver.Point) {
		for _, observe := range observers {
			observe(p)
		}
	}
}

// minimize runs the method from the one start, or from all of --starts.
func (j *job) minimize(ctx context.Context, in *model.Instance, observe func(*solver.Point)) (*analysis.Answer, *batch.Survey, error) {
	ctx, cancel := j.limited(ctx)
	defer cancel()
	var survey *batch.Survey
	var result solver.Result
	var err error
	if j.starts <= 1 {
		result, err = in.Run(ctx, j.strategy, nil, observe)
	} else if survey, err = j.survey(ctx, in); err == nil {
		result = survey.Best
	}
	if err != nil {
		return nil, nil, err
	}
	a, err := analysis.Describe(in, result, j.analysis)
	return a, survey, err
}

func (j *job) survey(ctx context.Context, in *model.Instance) (*batch.Survey, error) {
	workers := j.jobs
	if in.Compiled != j.compiled { // the cores are already shared out among cases
		workers = 1
	}
	design := batch.NewDesign(j.starts, uint64(j.seed), in.Start, in.Problem.Constraints)
	return design.Survey(ctx, workers, in.Sign(), func() batch.Runner {
		own, err := in, error(nil)
		if workers > 1 {
			own, err = j.recompile().Bind(j.dataset.All, nil)
		}
		return func(start []float64) (solver.Result, error) {
			if err != nil {
				return solver.Result{}, err
			}
			return own.Run(ctx, j.strategy, start, nil)
		}
	})
}

// writeFiles writes --residuals after a fit that worked, and --plot after any run that was not cut short.
func (j *job) writeFiles(ctx context.Context, a *analysis.Answer, path *plot.Path) error {
	if ctx.Err() != nil {
		if j.picture != nil || j.residualsFile != nil {
			j.tell([]byte("no file was written\n"))
		}
		return nil
	}
	if j.residualsFile != nil && a.Status.OK() {
		j.residualsFile.Write(report.ResidualsHeader(nil, a.Instance))
		report.WriteResiduals(j.residualsFile, nil, a)
		if err := j.residualsFile.commit(); err != nil {
			return err
		}
	}
	switch {
	case j.picture == nil:
		return nil
	case a.Instance.Fit:
		return j.drawFit(a.Instance, fitSeries("", a))
	}
	label(path, a)
	return j.drawSearch(a.Instance, path)
}

func (j *job) runInspect(ctx context.Context, in *model.Instance) error {
	inspection, err := analysis.Inspect(ctx, in)
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		j.code = exitInterrupted
		return nil
	}
	j.stdout.Write(report.Inspection(j.format, in, inspection))
	if j.tell(report.Roles(j.dataset, in)); inspection.Hessian == nil {
		j.tell(fmt.Appendf(nil, "the Hessian is left out for more than %d unknowns\n", analysis.MaxInspected))
	}
	return nil
}

// runCompare exits with 0 if any method converged: that some do not is what it is there to show.
func (j *job) runCompare(ctx context.Context, in *model.Instance) error {
	var runs []report.Timed
	var paths []*plot.Path
	j.code = exitNoMinimum
	for _, method := range []model.Method{model.GD, model.Steepest, model.CD, model.Newton, model.LBFGS} {
		var observe func(*solver.Point)
		path := &plot.Path{}
		if j.picture != nil {
			observe = record(path)
		}
		j.strategy.Method = method
		began := time.Now()
		a, _, err := j.minimize(ctx, in, observe)
		if err != nil {
			return err
		}
		label(path, a)
		runs, paths = append(runs, report.Timed{Answer: a, Name: string(method), Time: time.Since(began)}), append(paths, path)
		if j.code = min(j.code, exitCode(a.Status)); a.Status == solver.Interrupted {
			j.code = exitInterrupted
			break
		}
	}
	j.stdout.Write(report.Comparison(j.format, runs))
	if j.tell(report.Roles(j.dataset, in)); j.picture == nil || ctx.Err() != nil {
		return nil
	}
	return j.drawSearch(in, paths...)
}

// delayCollection puts off the first garbage collection. One problem makes little
// garbage, and the collector would otherwise run several times while its vectors are made.
func delayCollection() {
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"optimize/internal/analysis"
	"optimize/internal/batch"
	"optimize/internal/data"
	"optimize/internal/eval"
	"optimize/internal/model"
	"optimize/internal/plot"
	"optimize/internal/report"
	"optimize/internal/solver"
)

// A task is one case of --sweep, --each or --by.
type task struct {
	inputs    []data.Cell
	constants []float64
	rows      *eval.Data
	err       error // in reading it
}

// A finished case is already text, since its worker has gone on to the next.
type finished struct {
	line, residuals []byte
	status          solver.Status
	name, why       string // for the message if it failed
	series          []plot.Series
}

// tasks returns the names of the cases' inputs, and the way to the next case.
func (j *job) tasks() (inputs []string, next func() (task, bool)) {
	k := -1
	switch {
	case j.sweep != nil:
		return j.sweep.Names, func() (task, bool) {
			k++
			t := task{constants: j.sweep.Values(k), rows: j.dataset.All}
			for _, v := range t.constants {
				t.inputs = append(t.inputs, data.Cell{Value: v, IsNumber: true})
			}
			return t, k < j.sweep.Cases
		}
	case j.cases != nil:
		return j.cases.Names(), j.nextRow
	}
	return []string{j.dataset.By}, func() (task, bool) {
		if k++; k >= len(j.dataset.Groups) {
			return task{}, false
		}
		t := task{inputs: []data.Cell{{Text: j.dataset.Groups[k].Name}}, rows: j.dataset.Groups[k].Data}
		if t.rows == nil {
			t.err = errors.New("every row has a missing cell")
		}
		return t, true
	}
}

func (j *job) nextRow() (task, bool) {
	cells, err := j.cases.Next()
	t := task{inputs: cells, rows: j.dataset.All, err: err}
	for i, cell := range cells {
		if t.constants = append(t.constants, cell.Value); !cell.IsNumber && j.compiled.UsesVarying(i) && t.err == nil {
			t.err = fmt.Errorf("%s is %q, not a number", j.spec.Varying[i], cell.Text)
		}
		// A label such as 007 or 1.10 stays as it was written.
		cells[i].IsNumber = cell.IsNumber && (j.compiled.UsesVarying(i) || cell.Text == strconv.FormatFloat(cell.Value, 'f', -1, 64))
	}
	return t, err != io.EOF
}

// sample returns an instance that has the cases' unknowns: the first case's, or if that is at fault, one of all ones.
func (j *job) sample(first task) (in *model.Instance, err error) {
	if first.err == nil && first.rows != nil {
		if in, err = j.compiled.Bind(j.dataset.All, first.constants); err == nil {
			return in, nil
		}
	}
	in, otherErr := j.compiled.Bind(j.dataset.All, slices.Repeat([]float64{1}, len(j.spec.Varying)))
	if otherErr != nil && err != nil {
		return nil, err
	}
	return in, otherErr
}

// listedFailures is how many cases have their reason shown on stderr.
const listedFailures = 5

// runCases solves many problems on all cores, and prints a row for each, in order.
func (j *job) runCases(ctx context.Context) error {
	inputs, next := j.tasks()
	first, more := awaitTask(ctx, next)
	if !more && ctx.Err() == nil {
		return usage("", "--each: %s has a header but no cases", j.each)
	}
	in, err := j.sample(first)
	if err == nil {
		err = j.checkOutputs(in)
	}
	if err != nil {
		return err
	}
	table, out := report.NewCases(j.format, inputs, in, j.withErrors()), &report.Buffer{Out: j.stdout}
	if j.print == nil {
		out.Add(table.Header())
	}
	if j.residualsFile != nil {
		j.residualsFile.Write(report.ResidualsHeader(inputs, in))
	}

	counts, total := map[solver.Status]int{}, 0
	var failures []byte
	var series []plot.Series
	progress := j.showProgress(!isTerminal(j.stdout.to))
	pending := more
	batch.Ordered(ctx, j.jobs, func() (task, bool) {
		if pending || !more {
			pending = false
			return first, more
		}
		return next()
	}, func() func(task) finished {
		compiled := j.recompile()
		return func(t task) finished { return j.solveCase(ctx, compiled, table, t) }
	}, func(f finished) {
		out.Add(f.line)
		if j.residualsFile != nil {
			j.residualsFile.Write(f.residuals)
		}
		progress.countCase()
		series, total = append(series, f.series...), total+1
		if counts[f.status]++; !f.status.OK() && bytes.Count(failures, []byte("\n")) < listedFailures {
			failures = fmt.Appendf(failures, "case %d%s: %s: %s\n", total, report.Printable(f.name), f.status, report.Printable(f.why))
		}
	})
	progress.stop()
	out.Flush()
	j.tell(fmt.Appendf(nil, "cases: %s\n", report.Tally(counts)), failures, report.Roles(j.dataset, in))
	if failures != nil {
		j.code = exitNoMinimum
	}
	if ctx.Err() != nil {
		j.code = exitInterrupted
		j.tell([]byte("interrupted: the cases after these were not run\n"))
		return nil
	}
	if j.residualsFile != nil && counts[solver.Converged]+counts[solver.Stopped] > 0 {
		err = j.residualsFile.commit()
	}
	if j.picture != nil && err == nil && series != nil {
		err = j.drawFit(in, series)
	}
	return err
}

// awaitTask is next, but gives up on input that has not come when ctx ends.
func awaitTask(ctx context.Context, next func() (task, bool)) (task, bool) {
	arrived := make(chan task, 1)
	go func() {
		defer close(arrived)
		if t, ok := next(); ok {
			arrived <- t
		}
	}()
	select {
	case t, ok := <-arrived:
		return t, ok
	case <-ctx.Done():
		return task{}, false
	}
}

func (j *job) solveCase(ctx context.Context, compiled *model.Compiled, table *report.Cases, t task) (f finished) {
	var in *model.Instance
	var a *analysis.Answer
	err := t.err
	if j.spec.By != "" {
		f.name = " (" + t.inputs[0].Text + ")"
	}
	if err == nil {
		in, err = compiled.Bind(t.rows, t.constants)
	}
	if err == nil {
		a, _, err = j.minimize(ctx, in, nil)
	}
	if err == nil && j.print == nil {
		f.line, err = table.Row(t.inputs, a)
	}
	if j.print != nil {
		f.line = report.Picks(j.print, a)
	}
	if err != nil {
		if f.status, f.why = report.CaseError, err.Error(); j.print == nil {
			f.line = table.Failure(t.inputs, err)
		}
		return f
	}
	f.status, f.why = a.Status, a.Reason
	if j.residualsFile != nil && a.Status.OK() {
		var text bytes.Buffer
		report.WriteResiduals(&text, []string{t.inputs[0].Text}, a)
		f.residuals = text.Bytes()
	}
	if j.picture != nil {
		f.series = fitSeries(t.inputs[0].Text, a)
	}
	return f
}

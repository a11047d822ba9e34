package main

import (
	"runtime"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"optimize/internal/analysis"
	"optimize/internal/batch"
	"optimize/internal/model"
	"optimize/internal/report"
	"optimize/internal/solver"
)

// options are what the flags of one command say.
type options struct {
	spec     model.Spec
	strategy model.Strategy
	analysis analysis.Options

	file, data, exec string
	start            []string
	diff, linear     string
	maxIter          int // −1 for the default
	timeout          time.Duration

	format              report.Format
	final, trace, quiet bool
	every               int
	print               []string
	plot, residuals     string

	sweep              []string
	each               string
	starts, seed, jobs int
}

func newOptions(method model.Method) *options {
	o := &options{format: report.Table, diff: "exact", linear: "direct", maxIter: -1, seed: 1, jobs: runtime.GOMAXPROCS(0)}
	o.strategy = model.Strategy{Method: method, Choice: solver.Auto}
	o.spec = model.Spec{Fit: method == model.Fit, StartFlag: "--start", Loss: model.Squared}
	switch method {
	case model.GD, model.Steepest, model.Newton, model.CD:
		o.diff, o.trace = "central", true
	case inspect:
		o.spec.StartFlag = "--at"
	}
	return o
}

type flagGroup func(*cobra.Command, *options)

func problemFlags(cmd *cobra.Command, o *options) {
	f := cmd.Flags()
	f.StringArrayVar(&o.start, o.spec.StartFlag[2:], nil, "the `POINT`: x=1,y=2 or 1,2 or 0.5 or 'x[i]=i/n' or @result.json; later wins")
	f.StringArrayVar(&o.spec.Set, "set", nil, "give a constant, or fix a parameter: `NAME=VALUE`")
	f.StringVar(&o.file, "file", "", "read the formula from a `FILE`, or - for stdin")
	if !o.spec.Fit && o.strategy.Method != inspect {
		f.BoolVar(&o.spec.Maximize, "maximize", false, "find the maximum instead")
	}
	choice(cmd, &o.diff, "diff", "derivatives by differences, or automatic", "central", "exact")
	choice(cmd, &o.format, "format", "how to print results", report.Table, report.CSV, report.JSON)
	f.BoolVar(&o.quiet, "quiet", false, "print nothing on stderr but errors")
	f.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		switch {
		case name == "lr":
			name = "step"
		case name == "start" && o.strategy.Method == inspect:
			name = "at"
		}
		return pflag.NormalizedName(name)
	})
}

func dataFlags(cmd *cobra.Command, o *options) {
	f := cmd.Flags()
	f.Var(once{&o.data}, "data", "a table whose columns the formula uses: a `FILE`, or - for stdin")
	f.StringArrayVar(&o.spec.Columns, "columns", nil, "name a set of columns, as in 'X=*,!target' (`NAME=PATTERNS`)")
	f.StringArrayVar(&o.spec.Where, "where", nil, "keep the rows that meet a `CONDITION`, and any others given")
	f.BoolVar(&o.spec.DropMissing, "drop-missing", false, "drop rows with missing cells")
}

func limitFlags(cmd *cobra.Command, o *options) {
	f := cmd.Flags()
	f.Var(number{&o.strategy.Tol, positive}, "tol", "also stop when the gradient's norm is under `T`")
	f.Var(number{&o.strategy.FTol, positive}, "ftol", "also stop when f falls by less than `T`")
	f.Var(count{&o.maxIter, 0, maxCount}, "max-iter", "stop after `N` iterations")
	f.Var(count{&o.strategy.MaxEvals, 1, maxCount}, "max-evals", "stop after `N` evaluations")
	f.Var(duration{&o.timeout}, "timeout", "stop after a `TIME` such as 30s, and print the best point")
	f.Var(once{&o.plot}, "plot", "draw a picture in a `FILE`, .svg or .png")
}

// runFlags are those of every command that runs one method.
func runFlags(cmd *cobra.Command, o *options) {
	limitFlags(cmd, o)
	f := cmd.Flags()
	f.BoolVar(&o.final, "final", false, "print only the last iterate")
	f.Var(count{&o.every, 1, maxCount}, "every", "print every `N`th iterate")
	f.StringArrayVar(&o.print, "print", nil, "print only the bare number with this `NAME`: f, an unknown or a --report")
	f.StringArrayVar(&o.spec.Report, "report", nil, "also give a derived value: `NAME=EXPR`")
	f.StringArrayVar(&o.sweep, "sweep", nil, "solve for evenly spaced values of a constant: `NAME=FROM:TO:COUNT`")
	f.Var(once{&o.each}, "each", "solve for each CSV or JSON row of constants in a `FILE`, or - for stdin")
	f.Var(once{&o.spec.By}, "by", "solve for each group of rows with one value in a `COLUMN`")
	f.Var(count{&o.starts, 1, batch.MaxCases}, "starts", "try `N` starts, and print the best minimum")
	f.Var(count{&o.seed, 0, maxCount}, "seed", "`N` picks another set of --starts")
	f.Var(count{&o.jobs, 1, 1024}, "jobs", "use `N` cores")
	f.Lookup("jobs").DefValue = "all"
}

func stepFlag(cmd *cobra.Command, o *options) {
	cmd.Flags().Var(steps{&o.strategy.Steps}, "step", "a fixed step `G`, or G,G,… to take the best of; also --lr (default a line search)")
}

func momentumFlag(cmd *cobra.Command, o *options) {
	cmd.Flags().Var(number{&o.strategy.Momentum, fraction}, "momentum", "add `B` times the previous step, from 0 to under 1")
}

func newtonFlags(cmd *cobra.Command, o *options) {
	cmd.Flags().BoolVar(&o.strategy.Pure, "pure", false, "the bare iteration, with no safeguards")
	choice(cmd, &o.linear, "linear-solver", "solve Hd = −∇f by a factorization, or conjugate gradients", "direct", "cg")
}

func answerFlags(cmd *cobra.Command, o *options) {
	f := cmd.Flags()
	f.StringArrayVar(&o.spec.SubjectTo, "subject-to", nil, "a `CONSTRAINT`: 'x + y <= 1', '0 <= x[i] <= 1', 'all(i in 1..n-1, x[i] <= x[i+1])'")
	f.BoolVar(&o.trace, "trace", false, "print the iterates")
	runFlags(cmd, o)
}

func solveFlags(cmd *cobra.Command, o *options) {
	f := cmd.Flags()
	choice(cmd, &o.strategy.Choice, "method", "force a method", solver.Auto, solver.WithNewton, solver.WithLBFGS, solver.WithSimplex)
	f.BoolVar(&o.analysis.Errors, "errors", false, "give standard errors, taking EXPR as a summed negative log-likelihood")
	f.StringVar(&o.exec, "exec", "", "minimize the last line that a `COMMAND` prints, with {a} for each unknown; --timeout is then for each run")
}

func fitFlags(cmd *cobra.Command, o *options) {
	f := cmd.Flags()
	f.StringVar(&o.spec.Sigma, "sigma", "", "each row's standard deviation, up to a common factor: an `EXPR` of the columns")
	f.BoolVar(&o.analysis.AbsoluteSigma, "absolute-sigma", false, "take --sigma as it is, with no common factor")
	choice(cmd, &o.spec.Loss, "loss", "how to weigh large residuals", model.Squared, model.Huber, model.Cauchy)
	f.StringVar(&o.residuals, "residuals", "", "write each row's fitted value and residual to a CSV `FILE`")
}

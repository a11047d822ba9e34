package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"optimize/internal/model"
	"optimize/internal/parse"
)

// version is set by the Makefile. Otherwise the build's own record is used.
var version string

func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

const rosenbrock = `'100*(y-x^2)^2 + (1-x)^2' --start x=-1.2,y=1`

// rootCommand returns the tree of commands. If one is named, only it gets its flags: a small run has no time for the others'.
func (a *app) rootCommand(named string) *cobra.Command {
	a.named = named
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "optimize",
		Short: "Find the minimum of a formula",
		Long: `Find the minimum of a formula, and say truthfully how the search ended.

Any name in a formula that is not a function, a constant or a column is an unknown.
Results go to stdout and the verdict to stderr. The exit code is 0 for a minimum,
1 for any other ending, 2 for bad input and 130 after Ctrl-C.`,
		Example: `  optimize newton ` + rosenbrock + `
  optimize solve 'x*y' --maximize --subject-to 'x + 2*y == 10'
  optimize fit 'y ~ a*exp(-k*t) + c' run.csv`,
		Version: currentVersion(), SilenceErrors: true, SilenceUsage: true,
	}
	root.Args = unknownCommand
	root.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(explainFlag)
	root.Flags().Bool("version", false, "print the version")
	root.AddCommand(
		a.command(model.GD, "Gradient descent, printing every iterate",
			"Gradient descent: x ← x − γ∇f. A line search chooses γ unless --step fixes it.",
			`optimize gd '(x-3)^2 + 10*(y+1)^2'
optimize gd `+rosenbrock+` --step 0.001 --every 5000
optimize gd 'x^2 + 30*y^2' --start 5,1 --step 0.01 --momentum 0.8 --format csv`,
			runFlags, stepFlag, momentumFlag),
		a.command(model.Steepest, "Steepest descent, printing every iterate",
			"Steepest descent: each step goes to the minimum of f along −∇f.",
			`optimize steepest 'x^2 + 10*y^2' --start x=10,y=1
optimize steepest 'x^2 + 10*y^2' --start x=10,y=1 --tol 1e-3 --plot zigzag.svg`,
			runFlags),
		a.command(model.Newton, "Newton's method, printing every iterate",
			"Newton's method: solve Hd = −∇f and step along d. Unless --pure is given, it survives\nsingular and indefinite Hessians, saddles, and steps out of the domain.",
			`optimize newton `+rosenbrock+`
optimize newton `+rosenbrock+` --pure
optimize newton 'sum(i in 1..n, (x[i]-i)^2 + cosh(x[i]/n))' --set n=1e4 --linear-solver cg --final`,
			runFlags, stepFlag, newtonFlags),
		a.command(model.CD, "Coordinate descent, printing every sweep",
			"Coordinate descent: minimize over one unknown at a time. One iterate is one sweep.",
			`optimize cd '(x-1)^2 + (y+2)^2 + x*y'`,
			runFlags),
		a.command(model.Solve, "Find the minimum with no tuning, under any constraints",
			"Find a minimum by whichever method suits the problem, and print the answer.",
			`optimize solve '(x-3)^2 + abs(y+1)'
optimize solve '2*pi*r*(r+h)' --start 1 --subject-to 'pi*r^2*h == V, r >= 0' --sweep V=1:4:4
optimize solve 'sin(3*x) + x^2/10' --starts 20
optimize solve --exec 'awk "BEGIN { print (({a})-1)^2 + (({b})+2)^2 }"'`,
			answerFlags, solveFlags),
		a.command(model.Fit, "Fit a model to data by least squares",
			"Fit a model to the columns of a table, and print the estimates with their errors.\nStarting values are found in the data. With no FILE, or -, the table is read from stdin.",
			`optimize fit 'y ~ a*exp(-k*t) + c' run.csv --report 'half=log(2)/k'
optimize fit 'y ~ top/(1 + (ec50/dose)^h)' plate.csv --by sample --plot curves.svg
optimize fit 'log(y) ~ a + b*t' --loss huber < run.csv`,
			answerFlags, fitFlags),
		a.command(inspect, "Show the value, derivatives and kind of a point",
			"Show f, its gradient, Hessian and eigenvalues at a point, what kind of point it is,\nand the quadratic Taylor model there.",
			`optimize inspect 'x^2 - y^2' --at 0,0
optimize inspect 'exp(x)*sin(y)' --at x=0,y=1 --format json`),
		a.command(compare, "Run every method from one start",
			"Run every method from one start, and show what each needed. Times are in seconds.",
			`optimize compare `+rosenbrock+`
optimize compare `+rosenbrock+` --plot paths.svg`,
			limitFlags),
	)
	addManuals(root)
	return root
}

func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, cmd := range root.Commands() {
		names = append(names, cmd.Name())
	}
	hint := "to minimize a formula, write optimize solve 'FORMULA'; see optimize --help"
	if closest := parse.Closest(args[0], names); closest != "" {
		hint = "did you mean " + closest + "?"
	}
	return usage(hint, "unknown command %q", args[0])
}

// The commands that are not methods.
const (
	inspect model.Method = "inspect"
	compare model.Method = "compare"
)

func (a *app) command(method model.Method, short, long, example string, groups ...flagGroup) *cobra.Command {
	o := newOptions(method)
	cmd := &cobra.Command{
		Use: string(method) + " EXPR", Short: short, Long: long,
		Example:           "  " + strings.ReplaceAll(example, "\n", "\n  "),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			j, err := a.newJob(o, unshield(args))
			if err != nil {
				return err
			}
			defer j.close()
			return j.run(cmd.Context())
		},
	}
	if method == model.Fit {
		cmd.Use, cmd.ValidArgsFunction = "fit 'y ~ MODEL' [FILE]", nil
	}
	if a.named != "" && a.named != string(method) {
		return cmd
	}
	cmd.Flags().SortFlags = false
	problemFlags(cmd, o)
	for _, group := range append(groups, dataFlags) {
		group(cmd, o)
	}
	return cmd
}

// shield goes in front of a formula that starts with a minus sign, which would be taken for a flag.
const shield = "\x00"

func shieldFormulas(root *cobra.Command, args []string) []string {
	if len(args) == 0 {
		return []string{}
	}
	cmd, _, err := root.Find(args[:1])
	if err != nil || cmd == root {
		return args
	}
	args = append([]string(nil), args...)
	for i := 1; i < len(args) && args[i] != "--"; i++ {
		name, long := strings.CutPrefix(args[i], "--")
		flagName, _, hasValue := strings.Cut(name, "=")
		switch flag := cmd.Flags().Lookup(flagName); {
		case long && flag != nil && flag.NoOptDefVal == "" && !hasValue:
			i++
		case !long && len(name) > 1 && name[0] == '-' && name != "-h":
			args[i] = shield + name
		}
	}
	return args
}

func unshield(args []string) []string {
	for i := range args {
		args[i] = strings.TrimPrefix(args[i], shield)
	}
	return args
}

// explainFlag says which commands take a flag that this one does not, or what a misspelt one may have meant.
func explainFlag(cmd *cobra.Command, err error) error {
	if invalid := (*pflag.InvalidValueError)(nil); errors.As(err, &invalid) {
		return fmt.Errorf("--%s %s: %w", invalid.GetFlag().Name, invalid.GetValue(), invalid.Unwrap())
	}
	var unknown *pflag.NotExistError
	if !errors.As(err, &unknown) {
		return err
	}
	name := unknown.GetSpecifiedName()
	var takers, own []string
	for _, other := range new(app).rootCommand("").Commands() {
		if other.Flags().Lookup(name) != nil {
			takers = append(takers, "optimize "+other.Name())
		}
	}
	if takers != nil {
		return usage("it is for "+strings.Join(takers, ", "), "%s does not take --%s", cmd.Name(), name)
	}
	cmd.Flags().VisitAll(func(f *pflag.Flag) { own = append(own, f.Name) })
	if cmd.Flags().Lookup("lr") != nil {
		own = append(own, "lr")
	}
	if closest := parse.Closest(name, own); closest != "" {
		return usage("did you mean --"+closest+"?", "%v", err)
	}
	return usage("see "+cmd.CommandPath()+" --help", "%v", err)
}

package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"optimize/internal/parse"
)

// The types of flags' values. Unlike pflag's own they take 1e6 for a count, and refuse NaN.

type interval int

const (
	positive interval = iota
	fraction
)

type number struct {
	value *float64
	in    interval
}

func (n number) Type() string   { return "number" }
func (n number) String() string { return "" }

func (n number) Set(text string) (err error) {
	switch *n.value, err = parse.Number(text); {
	case n.in == positive && (err != nil || *n.value <= 0):
		return errors.New("it must be a positive number")
	case n.in == fraction && (err != nil || *n.value < 0 || *n.value >= 1):
		return errors.New("it must be a number from 0 to under 1")
	}
	return nil
}

type steps struct{ values *[]float64 }

func (s steps) Type() string   { return "numbers" }
func (s steps) String() string { return "" }

func (s steps) Set(text string) error {
	*s.values = nil
	for part := range strings.SplitSeq(text, ",") {
		var step float64
		if err := (number{&step, positive}).Set(part); err != nil {
			return err
		}
		*s.values = append(*s.values, step)
	}
	return nil
}

const maxCount = 1e18

type count struct {
	value       *int
	least, most int
}

func (c count) Type() string { return "count" }

func (c count) String() string {
	if *c.value <= 0 {
		return ""
	}
	return strconv.Itoa(*c.value)
}

func (c count) Set(text string) error {
	v, err := parse.Number(text)
	if err != nil || v != math.Floor(v) || v < float64(c.least) || v > float64(c.most) {
		return fmt.Errorf("it must be a whole number from %d to %g", c.least, float64(c.most))
	}
	*c.value = int(v)
	return nil
}

type duration struct{ value *time.Duration }

func (d duration) Type() string   { return "time" }
func (d duration) String() string { return "" }

func (d duration) Set(text string) (err error) {
	if seconds, notNumber := strconv.ParseFloat(text, 64); notNumber == nil && seconds < 1e9 {
		*d.value = time.Duration(seconds * float64(time.Second))
	} else {
		*d.value, err = time.ParseDuration(text)
	}
	if err != nil || *d.value <= 0 {
		return errors.New("it must be a positive time, such as 500ms, 30s or 2h")
	}
	return nil
}

// once is a text that a second one must not quietly replace.
type once struct{ value *string }

func (o once) Type() string   { return "string" }
func (o once) String() string { return *o.value }

func (o once) Set(text string) error {
	if *o.value != "" {
		return errors.New("it can be given only once")
	}
	*o.value = text
	return nil
}

type oneOf[Word ~string] struct {
	value *Word
	words []string
}

func (o oneOf[Word]) Type() string   { return strings.Join(o.words, "|") }
func (o oneOf[Word]) String() string { return string(*o.value) }

func (o oneOf[Word]) Set(text string) error {
	if !slices.Contains(o.words, text) {
		return errors.New("it must be one of " + strings.Join(o.words, ", "))
	}
	*o.value = Word(text)
	return nil
}

// choice adds a flag that takes one of some words, which the shell can complete.
func choice[Word ~string](cmd *cobra.Command, value *Word, name, help string, words ...Word) {
	o := oneOf[Word]{value: value}
	for _, word := range words {
		o.words = append(o.words, string(word))
	}
	cmd.Flags().Var(o, name, help)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(o.words, cobra.ShellCompDirectiveNoFileComp)))
}

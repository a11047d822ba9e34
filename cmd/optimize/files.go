package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"optimize/internal/parse"
)

// inputs opens what a job reads, and sees that stdin is read only once.
type inputs struct {
	stdin      io.Reader
	stdinTaken string // by which flag
	files      []*os.File
}

// open returns a file, or stdin for "-", and its name for messages.
func (in *inputs) open(flag, path string) (io.Reader, string, error) {
	if path == "-" {
		if in.stdinTaken != "" {
			return nil, "", usage("give one of them a file", "%s and %s cannot both be read from stdin", in.stdinTaken, flag)
		}
		in.stdinTaken = flag
		return in.stdin, "stdin", nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, "", fmt.Errorf("cannot open %s for %s: %w", path, flag, cause(err))
	}
	in.files = append(in.files, f)
	return f, path, nil
}

// cause drops the operation and path from a file's error, for a message that has its own.
func cause(err error) error {
	if e := (*fs.PathError)(nil); errors.As(err, &e) {
		return e.Err
	}
	return err
}

func asText(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

func (in *inputs) readFormula(path string) (string, error) {
	r, name, err := in.open("--file", path)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(asText(r), parse.MaxBytes+1))
	if err != nil {
		return "", fmt.Errorf("--file: cannot read %s: %w", name, cause(err))
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return "", usage("save the formula as plain text", "--file: %s is not a text file", name)
	}
	return string(text), nil
}

// readResult returns the unknowns in the last JSON object of a file: its "x", or else the object itself.
func (in *inputs) readResult(flag, path string) (map[string]float64, error) {
	r, name, err := in.open(flag, path)
	if err != nil {
		return nil, err
	}
	const hint = "save a result with --format json"
	var last json.RawMessage
	for decoder := json.NewDecoder(asText(r)); err == nil; {
		err = decoder.Decode(&last)
	}
	if err != io.EOF || last == nil {
		return nil, usage(hint, "%s: %s is not a whole JSON result: %v", flag, name, cause(err))
	}
	var result struct{ X map[string]*float64 }
	if json.Unmarshal(last, &result) != nil || result.X == nil {
		if result.X = nil; json.Unmarshal(last, &result.X) != nil || len(result.X) == 0 {
			return nil, usage(hint, "%s: the last line of %s holds no values of unknowns", flag, name)
		}
	}
	values := make(map[string]float64, len(result.X))
	for unknown, value := range result.X {
		if value == nil {
			return nil, usage("the run that saved it did not end at a finite point", "%s: %s has a null among its unknowns", flag, name)
		}
		values[unknown] = *value
	}
	return values, nil
}

// An output is a file that appears whole or not at all: it is written beside its place, and then renamed.
type output struct {
	sink
	file *os.File
	path string // empty for a pipe or a device, which is written directly
}

// A writeError is a failure to write a result, which is no fault of the input.
type writeError struct{ error }

// create refuses to replace a file that the job reads.
func (in *inputs) create(flag, path string) (*output, error) {
	if path == "" {
		return nil, nil
	}
	if path == "-" {
		return nil, usage("give it a file's name", "%s cannot go to stdout, which has the results", flag)
	}
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	o, mode := &output{path: path}, fs.FileMode(0o666)
	existing, err := os.Stat(path)
	if err == nil {
		stdin, _ := in.stdin.(*os.File)
		for _, f := range append(in.files, stdin) {
			if read, err := f.Stat(); err == nil && read.Mode().IsRegular() && os.SameFile(read, existing) {
				return nil, usage("choose another name", "%s would overwrite %s, which is an input", flag, path)
			}
		}
		mode = existing.Mode().Perm()
	}
	if existing != nil && !existing.Mode().IsRegular() {
		o.path = ""
		o.file, err = os.OpenFile(path, os.O_WRONLY, 0)
	} else {
		temporary := filepath.Join(filepath.Dir(path), fmt.Sprintf(".optimize-%d%s.tmp", os.Getpid(), flag[1:]))
		o.file, err = os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: cannot write %s: %w", flag, path, cause(err))
	}
	o.to = o.file
	return o, nil
}

// commit puts the file in its place.
func (o *output) commit() error {
	err := errors.Join(o.Err(), o.file.Close())
	if err == nil && o.path != "" {
		err = os.Rename(o.file.Name(), o.path)
	}
	if err != nil {
		return writeError{fmt.Errorf("cannot write %s: %w", cmp.Or(o.path, o.file.Name()), cause(err))}
	}
	return nil
}

// discard removes whatever has not been committed. A nil output has nothing.
func (o *output) discard() {
	if o != nil {
		if o.file.Close(); o.path != "" {
			os.Remove(o.file.Name())
		}
	}
}

func isTerminal(stream io.Writer) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// screenful returns the rows of the terminal that a stream goes to, or 0 if it goes elsewhere.
func screenful(stream io.Writer) int {
	if !isTerminal(stream) {
		return 0
	}
	_, height, _ := term.GetSize(int(stream.(*os.File).Fd()))
	return max(24, height)
}

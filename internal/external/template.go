package external

import (
	"regexp"
	"slices"
	"strings"
)

// A template is a command line cut at its placeholders.
type template struct {
	names []string // distinct, in order of first appearance
	slots []slot
	rest  string // the text after the last placeholder
}

// A slot is one placeholder with the text that leads up to it.
type slot struct {
	before string
	name   int // index into names
}

func parseTemplate(command string) template {
	placeholder := regexp.MustCompile(`\{[\pL_][\pL\p{Nd}_]*(\[[0-9]+\])*\}`)
	var t template
	done := 0
	for _, match := range placeholder.FindAllStringIndex(command, -1) {
		from, to := match[0], match[1]
		name := command[from+1 : to-1]
		if strings.HasSuffix(command[:from], "$") || isAwkStatement(name) {
			continue
		}
		if !slices.Contains(t.names, name) {
			t.names = append(t.names, name)
		}
		t.slots = append(t.slots, slot{command[done:from], slices.Index(t.names, name)})
		done = to
	}
	t.rest = command[done:]
	return t
}

// isAwkStatement reports whether word, alone in braces, is an awk action.
func isAwkStatement(word string) bool {
	switch word {
	case "print", "printf", "next", "nextfile", "exit", "getline", "break", "continue", "return":
		return true
	}
	return false
}

// fill puts numbers[i] wherever names[i] stands.
func (t template) fill(numbers []string) string {
	var command strings.Builder
	for _, s := range t.slots {
		command.WriteString(s.before)
		command.WriteString(numbers[s.name])
	}
	command.WriteString(t.rest)
	return command.String()
}

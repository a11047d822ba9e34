package data

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

// A member is a key of a JSON object, and its value.
type member struct {
	key  string
	cell Cell
}

// readKeys takes the names of the cells from the first object.
func (c *Cases) readKeys(line []byte) *Error {
	members, err := splitObject(line)
	if err != nil {
		return err
	}
	c.keys, c.headerLine = map[string]int{}, c.in.line
	for _, m := range members {
		if _, known := c.keys[m.key]; !known {
			c.keys[m.key] = len(c.names)
			c.names = append(c.names, m.key)
		}
	}
	return nil
}

// parseObject reads an object that has the keys of the first, in any order.
func (c *Cases) parseObject(line []byte) ([]Cell, *Error) {
	members, err := splitObject(line)
	if err != nil {
		return nil, err
	}
	cells, seen := make([]Cell, len(c.names)), make([]bool, len(c.names))
	for _, m := range members {
		i, known := c.keys[m.key]
		if !known {
			return nil, &Error{Msg: fmt.Sprintf("the key %s is not on line %d", quote(m.key), c.headerLine)}
		}
		if seen[i] {
			return nil, &Error{Msg: "the key " + quote(m.key) + " occurs twice"}
		}
		cells[i], seen[i] = m.cell, true
	}
	if i := slices.Index(seen, false); i >= 0 {
		return nil, &Error{Msg: "the key " + quote(c.names[i]) + " is missing"}
	}
	return cells, nil
}

// splitObject returns the members of a flat object in order. A null is an empty cell.
func splitObject(line []byte) ([]member, *Error) {
	invalid := &Error{Msg: "the line is not one JSON object"}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	if open, _ := decoder.Token(); open != json.Delim('{') || !json.Valid(line) {
		return nil, invalid
	}
	var members []member
	for decoder.More() { // the line is valid, so no token fails
		key, _ := decoder.Token()
		value, _ := decoder.Token()
		m := member{key: fmt.Sprint(key)}
		if _, nested := value.(json.Delim); nested {
			return nil, &Error{Column: m.key, Msg: "the value is a list or an object, not a number or a string"}
		}
		if value != nil {
			m.cell.Text = fmt.Sprint(value)
		}
		if v, mark, ok := parseNumber([]byte(m.cell.Text)); ok && mark != ',' {
			m.cell.Value, m.cell.IsNumber = v, true
		}
		if members = append(members, m); len(members) > MaxColumns {
			return nil, tooManyColumns()
		}
	}
	return members, nil
}

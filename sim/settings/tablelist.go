package settings

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// listOfTables is the one key that is written [[like.this]]. The keys of its n-th table are expect.n.KEY, from 1.
const listOfTables = "expect"

func tablesIn(decoded any) (tables []map[string]any) {
	switch list := decoded.(type) {
	case []map[string]any:
		return list
	case []any:
		for _, item := range list {
			table, ok := item.(map[string]any)
			if !ok {
				return nil
			}
			tables = append(tables, table)
		}
	}
	return tables
}

var listHeading = regexp.MustCompile(`^\s*\[\[\s*"?` + listOfTables + `"?\s*\]\]`)

// addTables finds the lines itself, since the library gives every table those of the last.
func (p *tomlParser) addTables(document *Document, key string, tables []map[string]any, origin Origin) (problems Problems) {
	if _, added := document.headers[key+".1"]; added {
		return nil
	}
	var headings []int
	for i, line := range p.lines {
		if listHeading.MatchString(line) {
			headings = append(headings, i+1)
		}
	}
	for i, table := range tables {
		first, end := 0, 0
		if len(headings) == len(tables) {
			first, end = headings[i], append(headings, len(p.lines)+1)[i+1]
			origin = p.origin(first)
		}
		name := fmt.Sprintf("%s.%d", key, i+1)
		document.headers[name] = origin
		for _, field := range slices.Sorted(maps.Keys(table)) {
			at := origin
			for line := end - 1; line > first; line-- {
				if strings.HasPrefix(strings.TrimLeft(p.lines[line-1], " \t\"'"), field) {
					at = p.origin(line)
				}
			}
			problems.Add(addNested(document, name+"."+field, table[field], at)...)
		}
	}
	return problems
}

func addNested(document *Document, key string, decoded any, origin Origin) (problems Problems) {
	if table, isTable := decoded.(map[string]any); isTable {
		for _, field := range slices.Sorted(maps.Keys(table)) {
			problems.Add(addNested(document, key+"."+field, table[field], origin)...)
		}
	} else if value, ok := convert(decoded, origin); ok {
		document.Set(key, value)
	} else {
		problems.Add(Problem{origin, fmt.Sprintf("`%s` is a date or a list of tables, which it cannot be", key), "put text in quotes"})
	}
	return problems
}

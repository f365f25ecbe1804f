package settings

import (
	"iter"
	"maps"
	"slices"
	"strings"
)

// A Document is the values of a file by dotted key, such as "job.nodes", in the order they were written.
type Document struct {
	file    string
	keys    []string
	values  map[string]Value
	headers map[string]Origin
	lists   []string // of tables
}

// File returns the name of the file that the document came from.
func (d *Document) File() string { return d.file }

// All yields the keys and values in order.
func (d *Document) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for _, key := range d.keys {
			if !yield(key, d.values[key]) {
				return
			}
		}
	}
}

// Get returns the value of a key.
func (d *Document) Get(key string) (Value, bool) {
	v, ok := d.values[key]
	return v, ok
}

// Set adds or replaces a value.
func (d *Document) Set(key string, v Value) {
	if _, ok := d.values[key]; !ok {
		d.keys = append(d.keys, key)
	}
	d.values[key] = v
}

// Delete removes a key, if it is there.
func (d *Document) Delete(key string) {
	delete(d.values, key)
	d.keys = slices.DeleteFunc(d.keys, func(k string) bool { return k == key })
}

// DeleteHeadings forgets the heading of a table and those of the tables inside it.
//
// Deprecated: exported only for hpcsim's own reader of scenarios.
func (d *Document) DeleteHeadings(table string) {
	d.headers = maps.Clone(d.headers)
	maps.DeleteFunc(d.headers, func(name string, _ Origin) bool { return strings.HasPrefix(name+".", table+".") })
}

// Clone returns a copy that can be changed on its own.
func (d *Document) Clone() *Document {
	return &Document{d.file, slices.Clone(d.keys), maps.Clone(d.values), d.headers, d.lists}
}

// Moved returns a copy in which the keys with one prefix have another, without the rest.
func (d *Document) Moved(from, to string) *Document {
	moved := &Document{file: d.file, values: map[string]Value{}}
	for key, value := range d.All() {
		if rest, inside := strings.CutPrefix(key, from); inside {
			moved.Set(to+rest, value)
		}
	}
	return moved
}

// TOML writes the document out as a file, a table for each first part of a key.
func (d *Document) TOML() string {
	tables, lines := []string{""}, map[string]string{}
	for key, value := range d.All() {
		table, rest, nested := strings.Cut(key, ".")
		if !nested {
			table, rest = "", key
		}
		if _, entry, listed := d.listOf(key); listed {
			table, rest = entry, strings.TrimPrefix(key, entry+".")
		}
		if !slices.Contains(tables, table) {
			tables = append(tables, table)
		}
		lines[table] += dottedKey(rest) + " = " + value.TOML() + "\n"
	}
	text := lines[""]
	for _, table := range tables[1:] {
		heading := dottedKey(table)
		if list, _, listed := d.listOf(table); listed {
			heading = "[" + dottedKey(list) + "]"
			if parent, name := splitKey(list); parent != "" {
				heading = "[" + dottedKey(parent) + "." + dottedKey(name) + "]"
			}
		}
		text += "\n[" + heading + "]\n" + lines[table]
	}
	return strings.TrimPrefix(text, "\n")
}

// dottedKey quotes the whole of a dotted key, which ParseTOML reads the same way and which keeps the order.
func dottedKey(key string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	if key != "" && strings.Trim(key, bare) == "" {
		return key
	}
	return quoteTOML(key)
}

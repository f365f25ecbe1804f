package reference

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"hpcsim/internal/scenario/together"
	"hpcsim/sim/settings"
)

// A schema is the part of JSON Schema's draft 7 that is needed here. That draft is the one that TOML editors know best.
type schema struct {
	Draft       string             `json:"$schema,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Minimum     *float64           `json:"minimum,omitempty"`
	Maximum     *float64           `json:"maximum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Others      json.RawMessage    `json:"additionalProperties,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	AllOf       []*schema          `json:"allOf,omitempty"`
	If          *schema            `json:"if,omitempty"`
	Then        *schema            `json:"then,omitempty"`
	Definitions map[string]*schema `json:"definitions,omitempty"`
}

// Schema returns a JSON Schema of scenarios. It knows each key alone; what keys must agree on is left to the checks.
func (r *Reference) Schema() []byte {
	var keys []settings.Declaration
	for _, section := range r.common {
		keys = append(keys, section.Keys...)
	}
	root := tableOf(keys, "")
	root.Draft, root.Description = "http://json-schema.org/draft-07/schema#", "A scenario for hpcsim"
	root.Definitions = map[string]*schema{
		"machine":  kindsOf(r.machines, "machine.", nil),
		"workload": kindsOf(r.workloads, "workload.", under(keys, "workload.kind")),
	}
	root.Properties["machine"], root.Properties["workload"] = &schema{Ref: "#/definitions/machine"}, &schema{Ref: "#/definitions/workload"}
	root.Properties[together.Key].Items.Properties["workload"] = kindsOf(r.workloads, "workload.", []settings.Declaration{renamed(under(keys, together.Key+".1.workload.kind")[0], "workload.kind")})
	sweep := root.Properties["sweep"]
	sweep.Others = nil
	for _, section := range r.Sections() {
		for _, key := range section.Keys {
			if !slices.ContainsFunc(strings.Split(key.Name, "."), isPlaceholder) && !strings.HasPrefix(key.Name, "sweep.") {
				sweep.Properties[key.Name] = &schema{Description: key.Help}
			}
		}
	}
	text, _ := json.MarshalIndent(root, "", " ") // it holds nothing that JSON cannot
	return append(text, '\n')
}

func renamed(key settings.Declaration, name string) settings.Declaration {
	key.Name = name
	return key
}

// kindsOf allows the keys of every kind, and once the table names its kind only those.
func kindsOf(variants []variant, prefix string, shared []settings.Declaration) *schema {
	all := slices.Clone(shared)
	var narrower []*schema
	for _, v := range variants {
		all = append(all, v.keys...)
		isKind := &schema{Required: []string{"kind"}, Properties: map[string]*schema{"kind": {Enum: []string{v.kind}}}}
		narrower = append(narrower, &schema{If: isKind, Then: tableOf(slices.Concat(shared, v.keys), prefix)})
	}
	table := tableOf(all, prefix)
	table.AllOf = narrower
	return table
}

func isPlaceholder(part string) bool { return part == strings.ToUpper(part) }

// tableOf describes the keys under a prefix.
func tableOf(keys []settings.Declaration, prefix string) *schema {
	table := &schema{Type: []string{"object"}, Properties: map[string]*schema{}, Others: json.RawMessage("false")}
	var items []settings.Declaration
	tables := map[string]bool{}
	for _, key := range under(keys, prefix) {
		name, rest, nested := strings.Cut(key.Name[len(prefix):], ".")
		switch known := table.Properties[name]; {
		case nested && isPlaceholder(name):
			items = append(items, renamed(key, rest))
		case nested && !tables[name]:
			table.Properties[name], tables[name] = either(known, tableOf(keys, prefix+name+".")), true
		case !nested && isPlaceholder(name): // an axis of a grid
			table.Others, _ = json.Marshal(either(valueOf(key), &schema{Enum: []string{"auto"}}))
		case !nested:
			table.Properties[name] = either(known, valueOf(key))
		}
	}
	if items != nil {
		table.Type, table.Items = []string{"array", "object"}, tableOf(items, "")
		table.Others, _ = json.Marshal(table.Items)
	}
	return table
}

func either(a, b *schema) *schema {
	if a == nil || reflect.DeepEqual(a, b) {
		return b
	} else if slices.ContainsFunc(a.AnyOf, func(known *schema) bool { return reflect.DeepEqual(known, b) }) {
		return a
	}
	return &schema{Description: a.Description, AnyOf: []*schema{a, b}}
}

func valueOf(key settings.Declaration) *schema {
	value := typed(key)
	value.Description = key.Help + " (" + Details(key) + ")"
	if strings.HasSuffix(key.Name, "machine.preset") || strings.HasSuffix(key.Name, "machine.library") {
		value.AnyOf = append(value.AnyOf, &schema{Type: []string{"string"}, Pattern: `\.[tT][oO][mM][lL]$|[/\\]`})
	}
	return value
}

func typed(key settings.Declaration) *schema {
	item, isList := strings.CutPrefix(key.Type, "list of ")
	switch {
	case isList:
		key.Type = item
		forms := []*schema{{Type: []string{"array"}, Items: typed(key)}, typed(key)}
		if item == "integer" {
			forms = append(forms, &schema{Type: []string{"string"}, Pattern: `^\d+( ?[xX×] ?\d+)*$`})
		}
		return &schema{AnyOf: forms}
	case key.Choices != nil:
		return &schema{AnyOf: []*schema{{Enum: key.Choices}, {Type: []string{"string"}, Pattern: inAnySpelling(key.Choices)}}}
	case item == "integer" || item == "number":
		return &schema{Type: []string{item}, Minimum: number(key.Least), Maximum: number(key.Most)}
	case item == "table":
		return &schema{Type: []string{"object"}}
	case item == "boolean":
		return &schema{Type: []string{item}}
	case item == "size":
		return &schema{Type: []string{"string", "integer"}, Minimum: new(0.0)}
	case units[item] != "":
		return &schema{Type: []string{"string", "integer"}, Minimum: new(0.0), Maximum: new(0.0)} // only zero needs no unit
	}
	return &schema{Type: []string{"string", "number"}}
}

func number(text string) *float64 {
	if value, err := strconv.ParseFloat(text, 64); err == nil {
		return &value
	}
	return nil
}

// inAnySpelling matches words as settings.Choice does. A schema's patterns have no flag for letter case.
func inAnySpelling(words []string) string {
	var pattern strings.Builder
	for _, r := range strings.Join(words, "\n") {
		switch {
		case r == '\n':
			pattern.WriteString("|")
		case strings.ContainsRune("-_ ", r):
			pattern.WriteString("[-_ ]")
		case unicode.IsLetter(r):
			pattern.WriteString("[" + string(unicode.ToLower(r)) + string(unicode.ToUpper(r)) + "]")
		default:
			pattern.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	return "^(" + pattern.String() + ")$"
}

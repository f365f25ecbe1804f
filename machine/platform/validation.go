package platform

import (
	"slices"
	"strings"

	"hpcsim/internal/base/private"
	"hpcsim/sim/settings"
)

// validatedParts are the keys of machine.validation_of. Not every machine has the last.
var validatedParts = []string{"messages", "traffic", "collectives", "storage", "gpus"}

// A validation says how well a machine has been checked, as a whole or part by part.
type validation struct {
	whole    string
	parts    map[string]string
	cautions string
}

// readValidation adds a caution if the scenario has changed the machine that was checked.
func readValidation(keys *settings.Table, hasParts bool) validation {
	v := validation{parts: map[string]string{}}
	v.whole = settings.Text("validation", "a line on how well the machine has been checked, which each run's output carries").Read(keys)
	if hasParts {
		for _, part := range validatedParts {
			key := "validation_of." + part
			line := settings.Text(key, "without `validation`, the line for runs that use this part of the machine").Read(keys)
			if v.whole != "" {
				keys.Unused("with `machine.validation`", key)
			} else if line != "" {
				v.parts[part] = line
			}
		}
	}
	// These choose a part of the machine or a way to use it.
	usage := []string{"preset", "partition", "storage.stripe_count", "storage.stripe_size", "storage.target"}
	given := keys.GivenKeys()
	if v.whole == "" && len(v.parts) == 0 {
		v.whole = "an ideal machine, not checked against any real one"
	} else if !keys.Given("validation") && slices.ContainsFunc(given, func(key string) bool {
		return !slices.Contains(usage, key) && !strings.HasPrefix(key, "validation_of.") && keys.Changed(key)
	}) && keys.Inherits() {
		v.cautions = "; but this run changes the machine"
	}
	return v
}

func (p *Platform) validationOfAll() string {
	if p.GPUs == nil {
		return private.Of(p).ValidationOf(nil, validatedParts[:len(validatedParts)-1]...)
	}
	return private.Of(p).ValidationOf(nil, validatedParts...)
}

// ValidationOf is [Platform.Validation] for a run that uses only some of "messages", "traffic", "collectives", "storage" and "gpus".
// The caveats come first. A machine that has one line for all its parts returns that.
func (of privatePlatform) ValidationOf(caveats []string, parts ...string) string {
	p := of.Owner
	if p.validation.whole != "" {
		return p.validation.whole + p.validation.cautions
	}
	lines := slices.Clone(caveats)
	for _, part := range parts {
		if line, found := p.validation.parts[part]; found {
			lines = append(lines, line)
		} else {
			lines = append(lines, "nothing says that the machine's "+part+" had any check")
		}
	}
	return strings.Join(lines, "; ") + p.validation.cautions
}

// Package names says when two names that users type mean the same.
package names

import "strings"

// Plain returns the form in which a name is compared: in lower case, with hyphens between its words.
func Plain(name string) string {
	return strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(name, "_", "-"))), "-")
}

// LastOfEach leaves out every item that a later one of the same name replaces, and puts that one in its place.
func LastOfEach[T any](items []T, name func(T) string) (kept []T) {
	places := map[string]int{}
	for _, item := range items {
		if place, found := places[Plain(name(item))]; found {
			kept[place] = item
		} else {
			places[Plain(name(item))], kept = len(kept), append(kept, item)
		}
	}
	return kept
}

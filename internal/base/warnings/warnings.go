// Package warnings carries what a model has to say about a user's code to the notes of its run.
package warnings

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
)

// A List keeps each warning once. Any goroutine may add to it.
type List struct {
	mutex sync.Mutex
	texts map[string]bool
}

type key struct{}

// With returns a context whose warnings go to a new list.
func With(ctx context.Context) (context.Context, *List) {
	list := new(List)
	return context.WithValue(ctx, key{}, list), list
}

// printed has those of contexts without a list.
var printed List

// Add gives a warning to the context's list. Without one, as in a program that has no scenario, it goes to standard error.
func Add(ctx context.Context, text string) {
	if list, ok := ctx.Value(key{}).(*List); ok {
		list.add(text)
	} else if printed.add(text) {
		fmt.Fprintln(os.Stderr, "warning:", text)
	}
}

func (l *List) add(text string) (isNew bool) {
	const most = 16
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.texts == nil {
		l.texts = map[string]bool{}
	}
	if isNew = !l.texts[text] && len(l.texts) < most; isNew {
		l.texts[text] = true
	}
	return isNew
}

// Sorted returns the warnings, in an order that does not depend on which goroutine came first.
func (l *List) Sorted() []string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Sorted(maps.Keys(l.texts))
}

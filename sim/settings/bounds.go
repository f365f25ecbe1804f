package settings

import (
	"fmt"
	"strings"
)

const (
	maxKeys    = 1000
	maxNesting = 32
	// maxItems leaves room for the largest sweep, written out as a list.
	maxItems = 1_500_000
)

// pastBounds returns the first line at which a file passes a limit, and which limit, or else 0. It comes before the
// library, which recurses on brackets, is quadratic in the parts of a key, and takes seconds for millions of values.
func pastBounds(text string) (line int, message string) {
	var depth, dots, keys, items int
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '#':
			comment, _, _ := strings.Cut(text[i:], "\n")
			i += len(comment) - 1
		case '"', '\'':
			i += stringLength(text[i:]) - 1
		case '[', '{':
			if depth++; depth == 1 || text[i] == '{' {
				keys++
			}
		case ']', '}':
			depth = max(depth-1, 0)
		case '.':
			dots++
		case '=':
			dots, keys = 0, keys+1
		case ',':
			dots, items = 0, items+1
		case '\n':
			dots = 0
		}
		switch {
		case depth > maxNesting || dots >= maxNesting:
			message = tooDeep
		case keys > 2*maxKeys: // a key with a list or a table has been counted twice
			message = tooManyKeys
		case items > maxItems:
			message = fmt.Sprintf("the file's lists have more than the limit of %d items", maxItems)
		default:
			continue
		}
		return strings.Count(text[:i], "\n") + 1, message
	}
	return 0, ""
}

var (
	tooDeep     = fmt.Sprintf("lists or keys are nested too deeply, past the limit of %d levels", maxNesting)
	tooManyKeys = fmt.Sprintf("the file has more than the limit of %d keys", maxKeys)
)

const boundsRemedy = "check that it is a scenario; a long list belongs in a range, or in a file of its own"

// hasTooManyParts is for the dotted keys that pastBounds does not see: those in quotes, and on the command line.
func hasTooManyParts(key string) bool { return strings.Count(key, ".") >= maxNesting }

// stringLength measures the TOML string that text starts with. One that is not closed is left to the library.
func stringLength(text string) int {
	quote := text[:1]
	if long := strings.Repeat(quote, 3); strings.HasPrefix(text, long) {
		quote = long
	}
	for i := len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\' && quote[0] == '"':
			i++
		case text[i] == '\n' && len(quote) == 1:
			return i
		case strings.HasPrefix(text[i:], quote) && (len(quote) == 1 || !strings.HasPrefix(text[i+1:], quote)):
			return i + len(quote)
		}
	}
	return len(text)
}

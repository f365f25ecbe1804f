package settings

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// ParseArgument reads KEY=VALUE[,VALUE…]. Commas inside brackets or quotes
// belong to a value. Text needs no quotes.
func ParseArgument(argument string) (key string, values []Value, err error) {
	origin := Origin{Argument: argument}
	key, text, found := strings.Cut(argument, "=")
	if key = strings.TrimSpace(key); !found || key == "" {
		return "", nil, Problems{{origin, "an override needs the form KEY=VALUE", "write it without spaces, like workload.size=1MB, or job.nodes=512,1024 for a sweep"}}
	}
	if hasTooManyParts(key) {
		return "", nil, Problems{{origin, tooDeep, "write it like job.nodes=1024"}}
	} else if strings.HasPrefix(strings.TrimLeft(text, " ["), "{") {
		return "", nil, Problems{{origin, "an override cannot be a table", "give each key in full, as in exclude.job.nodes=4 or fault.1.count=2, and a range as 8..64:x2"}}
	}
	values, fault := parseValues(text, origin, 0)
	if fault != "" {
		return "", nil, Problems{{origin, "`" + key + "` has " + fault, "write values like 1024, 8,16 or [4,4],[8,8]"}}
	}
	return key, values, nil
}

// No one lists a value with a leading zero, as the second would be in 1,024.
var thousands = regexp.MustCompile(`^\s*\d+,0\d`)

func parseValues(text string, origin Origin, depth int) (values []Value, fault string) {
	if depth > maxNesting {
		return nil, fmt.Sprintf("lists that are nested too deeply, past the limit of %d levels", maxNesting)
	}
	words, balanced := splitAtCommas(text)
	if !balanced {
		return nil, "a bracket or quote that is not closed"
	}
	for i, word := range words {
		if i > 0 && thousands.MatchString(words[i-1]+","+word) {
			return nil, "a comma that may mark thousands or decimals, and here parts the values of a sweep"
		}
		word = strings.TrimSpace(word)
		switch {
		case word == "":
			return nil, "an empty value"
		case strings.IndexAny(word, curlyQuotes) == 0:
			return nil, "a value in curly quotes"
		case word[0] == '[' && word[len(word)-1] == ']':
			list := Value{kind: listValue, origin: origin}
			if inner := strings.TrimSpace(word[1 : len(word)-1]); inner != "" {
				if list.items, fault = parseValues(inner, origin, depth+1); fault != "" {
					return nil, fault
				}
			}
			values = append(values, list)
		default:
			values = append(values, parseScalar(word, origin))
		}
	}
	return values, ""
}

func parseScalar(word string, origin Origin) Value {
	if last := len(word) - 1; last > 0 && isQuote(word[0]) && word[last] == word[0] {
		return Value{text: word[1:last], origin: origin}
	}
	if word == "true" || word == "false" {
		return Value{kind: boolValue, text: word, origin: origin}
	}
	if n, err := strconv.ParseInt(word, 10, 64); err == nil {
		return Value{kind: numberValue, text: strconv.FormatInt(n, 10), typed: word, origin: origin}
	}
	if f, err := strconv.ParseFloat(word, 64); err == nil && strings.ContainsAny(word, "0123456789") {
		return floatValue(f, word, origin)
	}
	return Value{text: word, origin: origin}
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

func splitAtCommas(text string) (words []string, balanced bool) {
	var quote byte
	depth, start, inWord := 0, 0, false
	for i := range len(text) {
		switch c := text[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case isQuote(c) && !inWord: // an apostrophe within a word is text
			quote = c
		case c == '[':
			depth++
		case c == ']':
			depth--
		case c == ',':
			if inWord = false; depth == 0 {
				words, start = append(words, text[start:i]), i+1
			}
		case c != ' ':
			inWord = true
		}
	}
	return append(words, text[start:]), depth == 0 && quote == 0
}

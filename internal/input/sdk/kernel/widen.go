package kernel

import (
	"bytes"
	"regexp"
	"strings"
)

// cToken matches what widening must look at or step over: a comment, a string, a character, a number, a word, or one
// other mark.
var cToken = regexp.MustCompile(`(?s)/\*.*?\*/|//(?:\\\r?\n|[^\n])*|"(?:\\\r\n|\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\.?\d(?:[eEpP][+-]|'\w|[\w.])*|[\w$]+|[^\s\\]`)

var (
	longNumber  = regexp.MustCompile(`^((?:0[xX][[:xdigit:]']+|0[bB][01']+|[\d']+)[uU]?)[lL]([uU]?)$`)
	longBuiltIn = regexp.MustCompile(`^(__builtin_(?:clz|ctz|clrsb|ffs|parity|popcount|[su](?:add|sub|mul)|(?:add|sub)c)?)l((?:_overflow|abs)?)$`)
)

// besideLong are the words that may stand between the two of `long long` or of `long double`.
var besideLong = map[string]bool{
	"long": true, "double": true, "int": true, "signed": true, "unsigned": true,
	"const": true, "volatile": true, "static": true, "extern": true, "register": true, "typedef": true,
}

// widenLong gives C's long the 64 bits that it has on a DPU. No target of stock clang has those beside pointers of 32.
// Every line keeps its number.
func widenLong(source []byte) []byte {
	var out bytes.Buffer
	copied := 0
	replace := func(start, end int, text string) {
		out.Write(source[copied:start])
		out.WriteString(text)
		copied = end
	}
	// longs and doubles count those words in the present run of specifiers.
	longs, doubles, afterLong, previous := 0, 0, 0, 0
	endRun := func() {
		if longs == 1 && doubles == 0 {
			replace(afterLong, afterLong, " long")
		}
		longs, doubles = 0, 0
	}
	inDirective := false
	for _, at := range cToken.FindAllIndex(source, -1) {
		token, gap := string(source[at[0]:at[1]]), source[previous:at[0]]
		if previous = at[1]; inDirective && bytes.Count(gap, []byte("\n")) > bytes.Count(gap, []byte(`\`)) {
			inDirective = false
			endRun()
		}
		switch {
		case token == "long":
			longs, afterLong = longs+1, at[1]
		case token == "double":
			doubles++
		case besideLong[token] || strings.HasPrefix(token, "/*") || strings.HasPrefix(token, "//"):
		default:
			endRun()
			inDirective = inDirective || token == "#"
			if parts := longNumber.FindStringSubmatch(token); parts != nil {
				replace(at[0], at[1], parts[1]+"LL"+parts[2])
			} else if parts := longBuiltIn.FindStringSubmatch(token); parts != nil {
				replace(at[0], at[1], parts[1]+"ll"+parts[2])
			}
		}
	}
	endRun()
	out.Write(source[copied:])
	return out.Bytes()
}

// Package cformat does the work of C's printf for a DPU, whose long has 64 bits and whose pointers have 32.
package cformat

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Arguments are those after the format.
type Arguments interface {
	// Next returns the next, which has 4 or 8 bytes.
	Next(bytes int) uint64
	// String returns the text at an address, up to its end or to some length.
	String(address uint32, longest int) string
}

// widest bounds a field and a precision.
const widest = 4096

var conversion = regexp.MustCompile(`%([-+ #0]*)(\*|\d*)(\.\*|\.\d*)?(hh|h|ll|l|j|z|t|)([diuoxXcspeEfFgG%])`)

// Format returns what printf prints, but stops soon after some length. A conversion that it does not know stays as it is.
func Format(format string, arguments Arguments, longest int) string {
	length := 0
	return conversion.ReplaceAllStringFunc(format, func(whole string) string {
		if length > longest {
			return ""
		}
		text := convert(conversion.FindStringSubmatch(whole), arguments)
		length += len(text)
		return text
	})
}

// A field is a conversion. Its precision is negative if none is given.
type field struct {
	flags            string
	width, precision int
	verb             byte
}

func (f field) has(flag string) bool { return strings.Contains(f.flags, flag) }

func convert(parts []string, arguments Arguments) string {
	number := func(text string) int {
		n, _ := strconv.Atoi(text)
		if text == "*" {
			n = int(int32(arguments.Next(4)))
		}
		return max(-widest, min(n, widest))
	}
	f := field{flags: parts[1], width: number(parts[2]), precision: -1, verb: parts[5][0]}
	if f.width < 0 {
		f.flags, f.width = f.flags+"-", -f.width
	}
	if parts[3] != "" {
		f.precision = number(parts[3][1:])
	}
	switch f.verb {
	case '%':
		return "%"
	case 'c':
		return f.pad("", string([]byte{byte(arguments.Next(4))}), false)
	case 's':
		longest := math.MaxInt32
		if f.precision >= 0 {
			longest = f.precision
		}
		return f.pad("", arguments.String(uint32(arguments.Next(4)), longest), false)
	case 'p':
		return f.pad("0x", strconv.FormatUint(arguments.Next(4), 16), true)
	case 'e', 'E', 'f', 'F', 'g', 'G':
		return f.float(math.Float64frombits(arguments.Next(8)))
	}
	bytes := map[string]int{"hh": 1, "h": 2, "": 4, "z": 4, "t": 4, "l": 8, "ll": 8, "j": 8}[parts[4]]
	return f.integer(arguments.Next(max(bytes, 4)), 64-8*bytes)
}

func (f field) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case f.has("+"):
		return "+"
	case f.has(" "):
		return " "
	}
	return ""
}

func (f field) integer(bits uint64, unused int) string {
	value, prefix, base := bits<<unused>>unused, "", 10
	switch signed := int64(bits<<unused) >> unused; f.verb {
	case 'd', 'i':
		prefix, value = f.sign(signed < 0), uint64(max(signed, -signed))
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; f.has("#") && value != 0 {
			prefix = "0x"
		}
	}
	digits := strconv.FormatUint(value, base)
	if value == 0 && f.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(0, f.precision-len(digits))) + digits
	if f.verb == 'o' && f.has("#") && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	return f.pad(prefix, digits, f.precision < 0)
}

func (f field) float(value float64) string {
	sign := f.sign(math.Signbit(value))
	switch value = math.Abs(value); {
	case math.IsNaN(value):
		return f.pad(f.sign(false), "nan", false) // its sign depends on the computer
	case math.IsInf(value, 0):
		return f.pad(sign, "inf", false)
	case f.precision < 0:
		f.precision = 6
	}
	format := "%.*" + strings.ToLower(string(f.verb))
	if f.has("#") {
		format = "%#" + format[1:]
	}
	return f.pad(sign, fmt.Sprintf(format, f.precision, value), true)
}

// pad widens a sign and its digits to the field.
func (f field) pad(prefix, text string, mayUseZeros bool) string {
	if f.verb < 'a' {
		prefix, text = strings.ToUpper(prefix), strings.ToUpper(text)
	}
	switch missing := max(0, f.width-len(prefix)-len(text)); {
	case f.has("-"):
		return prefix + text + strings.Repeat(" ", missing)
	case f.has("0") && mayUseZeros:
		return prefix + strings.Repeat("0", missing) + text
	default:
		return strings.Repeat(" ", missing) + prefix + text
	}
}

package agentenv

import (
	"regexp"
	"strings"
	"sync"
)

// maxValue ends the doubling that a file of references to itself would cause.
const maxValue = 64 << 10

// quoted matches a part of a value in single or double quotes, which may span lines.
const quoted = `'[^']*'|"(?:[^"\\]|\\.)*"`

// assignment matches NAME=VALUE at the start of a line. The value joins quoted and bare parts, and a comment may
// follow.
var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.]*)[ \t]*=[ \t]*` +
		`(?:#.*|((?:` + quoted + `|\\.|[^\s\\'"])*)(?:[ \t]+#.*)?)[ \t]*$`)
})

// special matches what does not stand for itself: an escaped character, a reference, or a quoted part.
var special = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(escapeOrReference + `|` + quoted) })

// specialInQuotes is the same between double quotes.
var specialInQuotes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(escapeOrReference) })

// escapeOrReference ends a name without braces at an underscore, as Codex does.
const escapeOrReference = `\\.|\$\{[^}]*\}|\$[\pL\pN]*`

// parseDotEnv reads a .env file as Codex does: a line that makes no sense is skipped, a later line wins, and outside
// single quotes $NAME and ${NAME} stand for an earlier value or one of the environment.
func parseDotEnv(file string, getenv func(string) string) map[string]string {
	variables := map[string]string{}
	for _, match := range assignment().FindAllStringSubmatch(strings.ReplaceAll(file, "\r", "\n"), -1) {
		size := 0
		lookUp := func(name string) string {
			value, earlier := variables[name]
			if !earlier {
				value = getenv(name)
			}
			size += len(value)
			if size > maxValue {
				return ""
			}
			return value
		}
		variables[match[1]] = expand(match[2], special(), lookUp)
	}
	return variables
}

// expand takes away a value's quotes and backslashes, and replaces its references.
func expand(value string, parts *regexp.Regexp, lookUp func(string) string) string {
	return parts.ReplaceAllStringFunc(value, func(part string) string {
		switch part[0] {
		case '\'':
			return part[1 : len(part)-1]
		case '"':
			return expand(part[1:len(part)-1], specialInQuotes(), lookUp)
		case '$':
			return lookUp(strings.Trim(part, "${}"))
		}
		return part[1:]
	})
}

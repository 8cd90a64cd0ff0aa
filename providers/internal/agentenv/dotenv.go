package agentenv

import (
	"os"
	"regexp"
	"strings"
	"sync"
)

// maxValue ends the doubling that a file of references to itself would cause.
const maxValue = 64 << 10

// assignment matches NAME=VALUE at the start of a line. The value is in single quotes, in double quotes or bare, and
// the quoted ones may span lines. A comment may follow.
var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.]*)[ \t]*=[ \t]*` +
		`(?:'([^']*)'|"((?:[^"\\]|\\.)*)"|((?:[^\s\\'"#]|\\.)(?:[^\s\\'"]|\\.)*))?(?:[ \t]+#.*)?[ \t]*$`)
})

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
		literal := match[2]
		variables[match[1]] = literal + expand(match[3]+match[4], lookUp)
	}
	return variables
}

// expand replaces the references in a value, and keeps the character after each backslash as it is.
func expand(value string, lookUp func(string) string) string {
	var expanded strings.Builder
	for value != "" {
		plain, rest, _ := strings.Cut(value, `\`)
		expanded.WriteString(os.Expand(plain, lookUp))
		escaped := min(len(rest), 1)
		expanded.WriteString(rest[:escaped])
		value = rest[escaped:]
	}
	return expanded.String()
}

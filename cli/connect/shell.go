package connect

import (
	"path/filepath"
	"slices"
	"strings"

	"brimline/app/setup"
)

// identity tells Brimline's commands from other tools', some of which also have `hook` and `statusline`.
type identity struct {
	command string   // the path to write
	earlier []string // other paths that Brimline has had
}

func (id identity) owns(program string) bool {
	return program == id.command || slices.Contains(id.earlier, program) || strings.EqualFold(filepath.Base(program), setup.Name)
}

// shellWords splits a line that is one plain command. It returns nil for any
// other, such as a pipeline, which is then the user's own work.
func shellWords(line string) []string {
	var words []string
	var word strings.Builder
	var quote byte
	inWord := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case c == '\\' && i+1 < len(line) && (quote == 0 || (quote == '"' && strings.IndexByte("\\\"$`", line[i+1]) >= 0)):
			i++
			word.WriteByte(line[i])
			inWord = true
		case quote != 0:
			word.WriteByte(c)
		case c == '\'' || c == '"':
			quote, inWord = c, true
		case strings.IndexByte("|&;<>()`\n", c) >= 0:
			return nil
		case c != ' ' && c != '\t':
			word.WriteByte(c)
			inWord = true
		case inWord:
			words, inWord = append(words, word.String()), false
			word.Reset()
		}
	}
	if quote != 0 {
		return nil
	}
	if inWord {
		words = append(words, word.String())
	}
	return words
}

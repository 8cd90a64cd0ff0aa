package hook

import "strings"

// programsOf lists the programs that a shell line runs. It reads only plain
// commands, and reports false for any syntax that could hide another.
func programsOf(line string) (programs []string, ok bool) {
	var s shellScanner
	for i := 0; i < len(line); i++ {
		c, rest := line[i], line[i+1:]
		switch {
		case s.quote == '\'' && c != '\'':
			s.add(c)
		case s.quote != 0 && c == s.quote:
			s.quote = 0
		case c == '\\' && rest != "":
			if i++; rest[0] != '\n' {
				s.add(rest[0])
			}
		case c == '`', c == '$' && substitutes(rest, s.quote != 0):
			return nil, false
		case s.quote != 0:
			s.add(c)
		case c == '\'' || c == '"':
			s.quote = c
		case c == '>' && s.named && strings.HasPrefix(rest, "&"):
			i++ // as in 2>&1
		case strings.IndexByte("()<#", c) >= 0, !s.named && strings.IndexByte("=>", c) >= 0:
			return nil, false
		case strings.IndexByte(";&|\n", c) >= 0:
			s.endWord()
			s.named = false
		case c == ' ' || c == '\t':
			s.endWord()
		default:
			s.add(c)
		}
	}
	s.endWord()
	return s.programs, s.quote == 0 && len(s.programs) > 0
}

// substitutes reports whether what follows a dollar sign can run a command, or has quoting rules of its own.
func substitutes(rest string, quoted bool) bool {
	return rest != "" && (strings.IndexByte(`({[\`, rest[0]) >= 0 || (!quoted && rest[0] == '\''))
}

type shellScanner struct {
	programs []string
	word     []byte
	quote    byte
	// named is set once the current command's program is known.
	named bool
}

func (s *shellScanner) add(c byte) {
	if !s.named {
		s.word = append(s.word, c)
	}
}

func (s *shellScanner) endWord() {
	if len(s.word) > 0 {
		s.programs, s.word, s.named = append(s.programs, string(s.word)), nil, true
	}
}

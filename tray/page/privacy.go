package page

import (
	"regexp"
	"strings"
	"sync"

	"brimline/app/usage"
)

// owner says whose an account is. An organization is often named after an address, so both are hidden together.
func (st *state) owner(account usage.NamedAccount) (address, organization string) {
	if st.hideAddresses {
		return "", ""
	}
	return account.Email, account.Organization
}

// redact masks the addresses in a message or in drawn HTML, if the user has chosen to hide them.
func (st *state) redact(shown string) string {
	if !st.hideAddresses || !strings.Contains(shown, "@") {
		return shown
	}
	return maskAddresses(shown)
}

// addressPattern matches an email address, also inside a name or a path. The templates write "+" as "&#43;".
// It first matches the two attributes that must stay whole and that nobody sees: a link, and a text to copy.
var addressPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(` (?:href|data-text)="[^"]*"|(?:[\pL\pN._%+-]|&#43;)+@[\pL\pN.-]+\.\pL{2,}`)
})

// maskAddresses keeps the first letter of each address, so that two accounts can still be told apart.
func maskAddresses(shown string) string {
	return addressPattern().ReplaceAllStringFunc(shown, func(match string) string {
		switch match[0] {
		case ' ':
			return match
		case '&':
			return "•••"
		}
		return string([]rune(match)[0]) + "•••"
	})
}

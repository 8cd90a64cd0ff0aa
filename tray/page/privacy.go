package page

import (
	"regexp"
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
	if !st.hideAddresses {
		return shown
	}
	return maskAddresses(shown)
}

// addressPattern matches what is masked, after what must stay whole.
var addressPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		// Nobody sees a link or a text to copy, and both must keep working.
		unseen = ` (?:href|data-text)="[^"]*"`
		// An email address may be inside a name or a path. The templates write "+" as "&#43;".
		email = `(?:[\pL\pN._%+-]|&#43;)+@[\pL\pN.-]+\.\pL{2,}`
		// A company's GitHub site is named after it, and is part of the advice to sign in.
		companySite = `[\w-]+\.ghe\.com`
	)
	return regexp.MustCompile(unseen + "|" + email + "|" + companySite)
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

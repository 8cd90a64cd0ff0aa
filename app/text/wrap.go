package text

import (
	"strings"

	"charm.land/lipgloss/v2"
)

// Wrap breaks a text into lines at its spaces. It never breaks at a hyphen, which would split a flag such as --guard.
func Wrap(s string, width int) string {
	const unbreakableHyphen = "\u2011"
	wrapped := lipgloss.Wrap(strings.ReplaceAll(s, "-", unbreakableHyphen), width, "")
	return strings.ReplaceAll(wrapped, unbreakableHyphen, "-")
}

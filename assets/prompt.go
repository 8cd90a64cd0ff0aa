package assets

import (
	_ "embed" // for the prompt
	"strings"
)

//go:embed setup-prompt.txt
var setUpPrompt string

// SetUpPrompt is the format string of the prompt that has one agent connect them all. connect.Prompt fills it in.
func SetUpPrompt() string { return strings.TrimSuffix(setUpPrompt, "\n") }

package provider

import "brimline/app/usage"

// CallerReader is a Provider that can tell, without opening a token, who is signed in where this process runs.
// In a container, or just after a change of account, that is not who was when the folder was last read.
type CallerReader interface {
	// CallerSignIn gives the folder's Mark as it is here, the id of its account, both or neither.
	CallerSignIn(usage.Folder) []string
}

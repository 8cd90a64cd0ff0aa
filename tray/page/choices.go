package page

import "brimline/cache"

// Choices is what the dashboard remembers. The browser cannot, because the
// page has another port, and so another origin, at each start.
type Choices struct {
	HideAddresses bool `json:"hide_addresses"`
}

// ChoicesFile is page.json.
func ChoicesFile(dir cache.Dir) cache.Document[Choices] {
	return cache.Document[Choices]{Dir: dir, Name: "page.json", Version: 1}
}

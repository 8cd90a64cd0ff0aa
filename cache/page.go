package cache

// PageChoices is what the dashboard remembers. The browser cannot, because the
// page has another port, and so another origin, at each start.
type PageChoices struct {
	HideAddresses bool `json:"hide_addresses"`
}

func (f Folder) pageChoices() document[PageChoices] {
	return document[PageChoices]{folder: f, name: "page.json", version: 1}
}

// PageChoices reads page.json.
func (f Folder) PageChoices() (PageChoices, error) { return f.pageChoices().load() }

// SavePageChoices replaces page.json.
func (f Folder) SavePageChoices(choices PageChoices) error { return f.pageChoices().save(choices) }

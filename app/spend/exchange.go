package spend

// Page is a batch of this machine's own requests that another machine does not have yet.
type Page struct {
	Requests []Event
	// Withdrawn are requests that no longer count, and that the other machine may have been sent before.
	Withdrawn []Event
	Cursor    string
	More      bool
}

// Import records how far the ledger has imported one source.
type Import struct {
	ID int64 `json:"id"`
	// FirstName goes into the ids of the source's own accounts, so that they outlast a new name.
	FirstName string `json:"first_name"`
	// Cursor is handed to the source at its next run.
	Cursor string `json:"cursor,omitempty"`
}

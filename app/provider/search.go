package provider

import "context"

// Search describes one call of SignIns, for a store of sign-ins that may have to ask a person.
type Search struct {
	// UserAsked lets a store ask again for what the user refused earlier.
	UserAsked bool
	// Again has the sign-ins looked at again. It is nil if the caller will not look
	// again, and a store must then wait for the person's answer.
	Again func()
}

type searchKey struct{}

// WithSearch returns the context for that search.
func WithSearch(ctx context.Context, s *Search) context.Context {
	return context.WithValue(ctx, searchKey{}, s)
}

// SearchOf returns the context's search, or else a new one.
func SearchOf(ctx context.Context) *Search {
	if s, ok := ctx.Value(searchKey{}).(*Search); ok {
		return s
	}
	return &Search{}
}

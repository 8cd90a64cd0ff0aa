package page

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"brimline/app/spend"
	"brimline/app/usage"
)

// ink is the N of a provider's CSS class "ink-N". It stays the same whichever providers are on.
func (st *state) ink(handle string) int {
	return 1 + slices.IndexFunc(st.Catalog, func(p usage.ProviderInfo) bool { return p.Handle == handle })
}

// serveColours defines the "ink-N" classes. It is a style sheet, because the content policy allows no style attribute.
func (s *site) serveColours(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/css")
	for i, info := range s.state().Catalog {
		hue := spend.Hash([]byte(info.ID)) % 360
		fmt.Fprintf(w, ".ink-%d { --ink: %s; }\n", 1+i, cmp.Or(info.Colour, fmt.Sprintf("hsl(%d 50%% 60%%)", hue)))
	}
}

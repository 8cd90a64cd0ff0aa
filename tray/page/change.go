package page

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"brimline/app/jsonc"
	"brimline/app/text"
	"brimline/cache"
	"brimline/cache/settingsstore"
)

// maxChange is the size of the largest request, far above the longest path.
const maxChange = 16 << 10

// serveChange applies one field. A refusal is the sentence to show beside it.
func (s *site) serveChange(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxChange)
	if r.ParseForm() != nil {
		http.Error(w, "That is too long, or not text.", http.StatusBadRequest)
		return
	}
	// A change that has begun is finished, even if the user moves to another tab.
	ctx := context.WithoutCancel(r.Context())
	st := s.state()
	if err := st.change(ctx, r.PostForm.Get("name"), strings.TrimSpace(r.PostForm.Get("value"))); err != nil {
		http.Error(w, st.discreet(text.Sentence(err.Error())), http.StatusUnprocessableEntity)
		return
	}
	if st.done == "" {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprint(w, st.done)
}

func (st *state) change(ctx context.Context, name, typed string) error {
	fields := st.fields()
	f, found := named(fields, name)
	if !found {
		return errors.New("this setting is no longer there")
	}
	if f.Locked {
		return fmt.Errorf("nothing was changed, because %s has a fault", settingsstore.File)
	}
	err := f.apply(ctx, typed)
	refused, ok := errors.AsType[*jsonc.KeyError](err)
	if !ok || st.broken != nil {
		return err
	}
	if other, found := named(fields, refused.Key); found && other.Name != name {
		return fmt.Errorf("“%s” %s", other.Label, refused.Cause)
	}
	return errors.New(refused.Cause)
}

// fields lists all that the tabs offer. Nothing else can be changed.
func (st *state) fields() []field {
	return slices.Concat(
		[]field{st.refreshButton(), st.hideSwitch(), st.firstRun().Confirm, st.armSwitch(false), st.disarmButton()},
		st.accounts().fields(),
		st.guardSettings().fields(),
		st.general().fields(),
	)
}

func named(fields []field, name string) (field, bool) {
	i := slices.IndexFunc(fields, func(f field) bool { return f.Name == name })
	if i >= 0 {
		return fields[i], true
	}
	return field{}, false
}

func (st *state) hideSwitch() field {
	return toggle(
		field{Name: "hide_addresses", Label: "Hide addresses", On: st.hideAddresses},
		func(_ context.Context, on bool) error {
			return ChoicesFile(st.Service.Dir).Update(func(c *Choices) { c.HideAddresses = on })
		},
	)
}

// Choices is what the dashboard remembers. The browser cannot, because the
// page has another port, and so another origin, at each start.
type Choices struct {
	HideAddresses bool `json:"hide_addresses"`
	// Welcomed is set once the app has opened the page by itself.
	Welcomed bool `json:"welcomed,omitempty"`
	// Wanted is set by a second start, until the running app has opened the page.
	Wanted bool `json:"wanted,omitempty"`
}

// ChoicesFile is page.json.
func ChoicesFile(dir cache.Dir) cache.Document[Choices] {
	return cache.Document[Choices]{Dir: dir, Name: "page.json", Version: 1}
}

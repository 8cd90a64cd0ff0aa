package page

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"brimline/app/jsonc"
	"brimline/app/service"
	"brimline/app/text"
)

// maxChange is the size of the largest request, far above the longest path.
const maxChange = 16 << 10

// serveChange applies one field. A refusal is the sentence to show beside it,
// and a change that must be confirmed first is answered with its dialog.
func (s *site) serveChange(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxChange)
	if r.ParseForm() != nil {
		http.Error(w, "That is too long, or not text.", http.StatusBadRequest)
		return
	}
	// A change that has begun is finished, even if the user moves to another tab.
	ctx := context.WithoutCancel(r.Context())
	st := s.state()
	st.form = r.PostForm
	err := st.change(ctx, st.form.Get("name"), strings.TrimSpace(st.form.Get("value")))
	question, needsReview := errors.AsType[*review](err)
	switch {
	case needsReview:
		st.serveHTML(w, http.StatusAccepted, "review", question)
	case err != nil:
		http.Error(w, st.redact(text.Sentence(err.Error())), http.StatusUnprocessableEntity)
	case st.done == "":
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprint(w, st.redact(st.done))
	}
}

func (st *state) change(ctx context.Context, name, typed string) error {
	f, found := st.fieldNamed(name)
	if !found {
		return errors.New("this setting is no longer there")
	}
	if f.Locked {
		return errors.New("nothing was changed, because config.json has a fault")
	}
	err := f.apply(ctx, typed)
	refused, ok := errors.AsType[*jsonc.KeyError](err)
	if !ok || st.broken != nil {
		return err
	}
	if other, found := st.fieldNamed(refused.Key); found && other.Name != name {
		return fmt.Errorf("“%s” %s", other.Label, refused.Cause)
	}
	return errors.New(refused.Cause)
}

// fieldNamed looks through all that the tabs offer. Nothing else can be changed.
// The groups that read agents' files come last, so that most changes never build them.
func (st *state) fieldNamed(name string) (field, bool) {
	for _, group := range []func() []field{
		func() []field { return []field{st.refreshButton(), st.hideSwitch(), st.firstRun().Confirm} },
		func() []field { return st.guardSettings().fields() },
		func() []field { return st.general().fields() },
		func() []field { return st.accounts().fields() },
		st.guardFields,
		st.hookFields,
		st.agentFields,
	} {
		for _, f := range group() {
			if f.Name == name {
				return f, true
			}
		}
	}
	return field{}, false
}

func (st *state) hideSwitch() field {
	f := field{Name: "hide_addresses", Label: "Hide addresses", On: st.hideAddresses}
	return toggle(f, func(_ context.Context, on bool) error {
		return st.Service.ChangePageChoices(func(c *service.PageChoices) { c.HideAddresses = on })
	})
}

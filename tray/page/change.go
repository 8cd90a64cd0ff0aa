package page

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"brimline/app/config"
	"brimline/app/text"
	"brimline/cache"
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
	if err := s.scene().change(ctx, r.PostForm.Get("name"), strings.TrimSpace(r.PostForm.Get("value"))); err != nil {
		http.Error(w, text.Sentence(err.Error()), http.StatusUnprocessableEntity)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

func (sc *scene) change(ctx context.Context, name, typed string) error {
	fields := sc.fields()
	f, found := named(fields, name)
	if !found {
		return errors.New("this setting is no longer there")
	}
	if f.Locked {
		return fmt.Errorf("nothing was changed, because %s has a fault", cache.SettingsFile)
	}
	err := f.apply(ctx, typed)
	refused, ok := errors.AsType[*config.KeyError](err)
	if !ok || sc.broken != nil {
		return err
	}
	if other, found := named(fields, refused.Key); found && other.Name != name {
		return fmt.Errorf("“%s” %s", other.Label, refused.Cause)
	}
	return errors.New(refused.Cause)
}

// fields lists all that the tabs offer. Nothing else can be changed.
func (sc *scene) fields() []field {
	return slices.Concat([]field{sc.refreshButton(), sc.hideSwitch(), sc.armSwitch(false), sc.disarmButton()}, sc.accounts().fields(), sc.guardSettings().fields(), sc.general().fields())
}

func named(fields []field, name string) (field, bool) {
	if i := slices.IndexFunc(fields, func(f field) bool { return f.Name == name }); i >= 0 {
		return fields[i], true
	}
	return field{}, false
}

func (sc *scene) refreshButton() field {
	return field{Name: "refresh", Label: "Refresh", Control: controlButton, apply: func(ctx context.Context, _ string) error { return sc.Refresh(ctx) }}
}

func (sc *scene) hideSwitch() field {
	return toggle(field{Name: "hide_addresses", Label: "Hide addresses", On: sc.hideAddresses}, func(_ context.Context, on bool) error {
		return sc.Folder.SavePageChoices(cache.PageChoices{HideAddresses: on})
	})
}

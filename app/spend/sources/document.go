// Package sources brings in what other programs know: a plug-in's limits, and another
// machine's readings and requests. Both print a Document. Nothing in one is trusted.
package sources

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/config"
	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
)

const (
	documentVersion = 1
	// clockTolerance is the drift that is allowed for in providers' own reset times.
	clockTolerance = 2 * time.Minute
)

// Document is what a source prints. A plug-in needs only Accounts.
type Document struct {
	Version  int64     `json:"version"`
	Now      time.Time `json:"now,omitzero"`
	Accounts []Account `json:"accounts"`
	// Requests are added, or correct the earlier ones with their keys. Leaving one out deletes nothing.
	Requests []Requests `json:"requests,omitempty"`
	// Withdrawn are requests that were sent before and turned out to be none.
	Withdrawn []withdrawal `json:"withdrawn,omitempty"`
	// From is only for Brimline 0.2.0, which deletes any request after this time that a document leaves out. An
	// export sets it to the present, so that nothing is deleted.
	From int64 `json:"from,omitempty"`
	// Cursor is handed back at the next run, which comes at once if there is More.
	Cursor string `json:"cursor,omitempty"`
	More   bool   `json:"more,omitempty"`
}

// Account is the part of an account in usage.json that holds on any machine.
type Account struct {
	usage.Identity
	Status  usage.Status  `json:"status,omitempty"`
	Message string        `json:"message,omitempty"`
	Limits  []usage.Limit `json:"limits"`
	Wallet  *usage.Wallet `json:"extra_usage,omitempty"`
	// VerifiedAt is when the Wallet was read.
	VerifiedAt   time.Time `json:"verified_at,omitzero"`
	Blocked      bool      `json:"blocked,omitempty"`
	BlockedUntil time.Time `json:"blocked_until,omitzero"`
}

// parse reads the output of the named source, and keeps of it only what is safe to store and show.
func parse(output []byte, name string, builtIn usage.Catalog, now time.Time) (doc Document, err error) {
	if output, err = text.Decode(output); err != nil {
		return doc, err
	}
	printed := gjson.ParseBytes(output)
	version := printed.Get("version").Int()
	if version > documentVersion {
		const tooNew = "it prints format %d, and this Brimline reads %d; upgrade Brimline here"
		return doc, fmt.Errorf(tooNew, version, documentVersion)
	}
	if err := checkBounds(printed); err != nil {
		return doc, err
	}
	if err := json.Unmarshal(output, &doc); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return doc, fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "its output"), wrong.Value)
		}
		return doc, fmt.Errorf("its output is not the JSON document of a source: %w", err)
	}
	switch {
	case doc.Accounts == nil:
		return doc, errors.New(`its output has no "accounts"`)
	case !doc.Now.IsZero() && usage.Age(doc.Now, now) > clockTolerance:
		return doc, wrongClock(doc.Now, now)
	case len(doc.Cursor) > 500 || regexp.MustCompile(`[^\w.-]`).MatchString(doc.Cursor): // ssh hands it to a shell
		return doc, errors.New("its cursor is not one word of up to 500 letters, digits, dots and dashes")
	}
	for i := range doc.Accounts {
		account := &doc.Accounts[i]
		if err := account.clean(name, builtIn, now); err != nil {
			return doc, err
		}
		if slices.ContainsFunc(doc.Accounts[:i], func(a Account) bool { return a.ID == account.ID }) {
			return doc, fmt.Errorf(`two accounts of %s need an "id" each`, account.Provider)
		}
	}
	return doc, nil
}

func wrongClock(theirs, now time.Time) error {
	side := "ahead of"
	if theirs.Before(now) {
		side = "behind"
	}
	return fmt.Errorf("its clock is %s %s this machine's", text.Span(usage.Age(theirs, now).Round(time.Minute)), side)
}

func (a *Account) clean(source string, builtIn usage.Catalog, now time.Time) error {
	if info, err := builtIn.Find(a.Provider); err == nil {
		a.Provider = info.ID
	}
	a.Provider = strings.ToLower(a.Provider)
	if !config.IsName(a.Provider) || a.Provider == spend.OtherEndpoints.ID {
		return fmt.Errorf("%q cannot name a provider, which takes %s", text.Name(a.Provider), config.NameRule)
	}
	a.Email = text.Name(a.Email)
	a.Organization = text.Name(a.Organization)
	a.Plan = text.Name(a.Plan)
	if a.ID == "" && a.Email != "" {
		a.ID = usage.IDByAddress(a.Provider, a.Email)
	}
	a.ID = accountID(a.Provider, source, a.ID)
	a.Message = text.Printable(a.Message, 300)
	a.Status = cmp.Or(a.Status, usage.StatusOK)
	if statusWords[a.Status] == "" && a.Status != usage.StatusOK {
		a.Status = usage.StatusUnavailable
	}
	w := a.Wallet
	if w != nil && w.Currency != nil {
		w.Currency = new(text.Printable(*w.Currency, 8))
	}
	if a.VerifiedAt.IsZero() || a.VerifiedAt.After(now) {
		a.VerifiedAt = now.UTC()
	}
	for i := range a.Limits {
		l := &a.Limits[i]
		switch {
		case l.Percent != nil && !usage.PlausiblePercent(*l.Percent):
			return fmt.Errorf("%g cannot be a percentage used", *l.Percent)
		case l.ReadAt.After(now.Add(clockTolerance)):
			return wrongClock(l.ReadAt, now)
		case l.ReadAt.IsZero() || l.ReadAt.After(now):
			l.ReadAt = now.UTC()
		}
		l.Scope = text.Name(l.Scope)
		l.Source = usage.SourceImported
	}
	return nil
}

// accountID keeps an id that has the form used in usage.json, since that is the same on every machine. Any other id is
// unique only within its source, so it is hashed with the source's name.
func accountID(provider, source, id string) string {
	if (usage.Catalog{{ID: provider}}).IsAccountID(id) {
		return id
	}
	return usage.AccountID(provider, source, id)
}

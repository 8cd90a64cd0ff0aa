package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/jsonc"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

// Setting gives the value in force under a dotted key, or all of them under "".
func (s *Service) Setting(name string) (json.RawMessage, error) {
	v, key, err := s.findSetting(name)
	if err != nil {
		return nil, err
	}
	value, found := v.Settings.Value(v.Catalog, key)
	if !found {
		return nil, unknownSetting(name)
	}
	return value, nil
}

// SetSetting stores a value as a person types it. An empty one means the default, or for a list no entries.
func (s *Service) SetSetting(name, typed string) error {
	return s.changeSetting(name, func(v report.View, key []string) (any, error) {
		return typedValue(v, key, strings.TrimSpace(typed))
	})
}

// UnsetSetting returns a setting to its default.
func (s *Service) UnsetSetting(name string) error {
	return s.changeSetting(name, func(report.View, []string) (any, error) { return nil, nil })
}

func (s *Service) changeSetting(name string, valueOf func(report.View, []string) (any, error)) error {
	v, key, err := s.findSetting(name)
	if err != nil {
		return err
	}
	change := config.Change{Key: key}
	if err := change.Refusal(); err != nil && len(key) > 0 {
		return usage.InputError(err.Error())
	}
	if change.Value, err = valueOf(v, key); err != nil {
		return err
	}
	// A key under a plain value would replace that value with an object.
	parent, _ := v.Settings.Value(v.Catalog, key[:max(len(key)-1, 0)])
	if len(key) == 0 || !change.Known(v.Catalog) || (parent != nil && parent[0] != '{') {
		return unknownSetting(name)
	}
	err = s.ChangeSetting(v, change)
	if refused, ok := errors.AsType[*jsonc.KeyError](err); ok {
		return usage.InputError(refused.Key + " " + refused.Cause)
	}
	s.warnOfForeignFolders(context.Background(), v)
	return err
}

// ChangeSetting makes one change. If the change could rename an account, settings that refer to accounts by name are
// first rewritten to use ids, so that they keep their meaning.
func (s *Service) ChangeSetting(v report.View, change config.Change) error {
	if err := checkLabel(v, change); err != nil {
		return err
	}
	if slices.Contains([]string{"accounts", "folders"}, change.Key[0]) {
		return s.Settings.Change(append(v.Settings.ByID(v.All), change)...)
	}
	return s.Settings.Change(change)
}

// checkLabel refuses a label by which scripts and people already know another account.
func checkLabel(v report.View, change config.Change) error {
	label, isText := change.Value.(string)
	if !isText || len(change.Key) != 3 || change.Key[0] != "accounts" || change.Key[2] != "label" {
		return nil
	}
	account, _ := usage.WithID(v.All, change.Key[1])
	if owner, taken := account.LabelOwner(label, v.All); taken {
		return usage.InputError(fmt.Sprintf(
			"another account already goes by that name: %s, in %s. Choose another label, or relabel that one first",
			owner.Name, owner.Folder().Path,
		))
	}
	return nil
}

func unknownSetting(name string) error {
	const message = "%q names a setting that does not exist; `brimline config get` shows those that do"
	return usage.InputError(fmt.Sprintf(message, text.Name(name)))
}

// findSetting splits a dotted key, and puts the id in place of a provider's or an account's name.
func (s *Service) findSetting(name string) (v report.View, key []string, err error) {
	v, faults := s.LastGoodView(agent.Caller{})
	name = strings.ToLower(strings.TrimSpace(name))
	if name == "" || faults.Settings != nil {
		return v, nil, faults.Settings
	}
	key = strings.Split(name, ".")
	switch {
	case len(key) == 1:
	case key[0] == "providers" || key[0] == "folders":
		var info usage.ProviderInfo
		info, err = v.Catalog.Find(key[1])
		key[1] = info.ID
	case key[0] == "accounts":
		end := max(len(key)-1, 2) // an address has dots of its own
		key = slices.Replace(key, 1, end, strings.Join(key[1:end], "."))
		key[1], err = accountID(v, key[1])
	}
	return v, key, err
}

func accountID(v report.View, name string) (string, error) {
	if account, found := usage.First(v.All, func(a usage.NamedAccount) bool { return a.GoesBy(name) }); found {
		return account.ID, nil
	}
	if v.Catalog.IsAccountID(name) {
		return name, nil
	}
	if account, err := v.Find(name); err == nil {
		return account.ID, nil
	}
	return "", usage.InputError(fmt.Sprintf("no account is called %q; `brimline accounts` lists them", text.Name(name)))
}

// typedValue reads text as the kind of value that the key has now. The settings' own parser then judges it.
func typedValue(v report.View, key []string, typed string) (any, error) {
	now, _ := v.Settings.Value(v.Catalog, key)
	current := gjson.ParseBytes(now)
	name := strings.Join(key, ".")
	switch {
	case current.IsArray():
		return typedList(v, name, typed)
	case typed == "":
		return nil, nil
	case name == "main":
		return accountID(v, typed)
	case strings.HasSuffix(name, ".label") && utf8.RuneCountInString(typed) > text.MaxName:
		return nil, usage.InputError(fmt.Sprintf("a label has at most %d characters", text.MaxName))
	case current.Type == gjson.String:
		return typed, nil
	}
	return jsonOrText(typed), nil
}

func typedList(v report.View, name, typed string) ([]any, error) {
	words := strings.FieldsFunc(typed, func(r rune) bool { return r == ',' })
	list := gjson.Parse(typed)
	if list.IsArray() && gjson.Valid(typed) {
		words = nil
		for _, entry := range list.Array() {
			words = append(words, entry.String())
		}
	}
	values := []any{}
	for _, word := range words {
		word = strings.TrimSpace(word)
		if name != "pinned" {
			values = append(values, jsonOrText(word))
			continue
		}
		id, err := accountID(v, word)
		if err != nil {
			return nil, err
		}
		values = append(values, id)
	}
	return values, nil
}

// jsonOrText reads a typed value as JSON if it can, and otherwise as text. A number may have a $ or % beside it.
func jsonOrText(typed string) any {
	bare := []byte(strings.Trim(typed, "$% "))
	if json.Valid(bare) {
		return json.RawMessage(bare)
	}
	return typed
}

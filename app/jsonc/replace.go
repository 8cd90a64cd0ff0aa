package jsonc

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"
)

// Replace gives a member at that depth a new value, and keeps every comment inside the old one.
func (l Layout) Replace(old *hujson.Value, depth int, raw string) {
	fresh := hujson.Value{Value: ParseValue(raw)}
	comments := commentsInside(old)
	if comments != nil && old.Value.Kind() == '[' && fresh.Value.Kind() == '[' {
		l.replaceElements(old, depth, ItemsOf(&fresh).All)
		return
	}
	old.BeforeExtra = slices.Concat(old.BeforeExtra, comments)
	old.Value = fresh.Value
}

// replaceElements leaves the elements that stay beside their comments.
func (l Layout) replaceElements(list *hujson.Value, depth int, wanted []Item) {
	missing := slices.Clone(wanted)
	for i, item := range slices.Backward(ItemsOf(list).All) {
		found := slices.IndexFunc(missing, item.equals)
		if found >= 0 {
			missing = slices.Delete(missing, found, found+1)
		} else {
			RemoveItem(list, i)
		}
	}
	for _, item := range missing {
		l.Append(list, depth+1, "", RawText(item.Value))
	}
	// The order of numbers means nothing in any setting, but that of folders or arguments does.
	for i, item := range ItemsOf(list).All {
		if item.Value.Value.Kind() != '0' && !item.equals(wanted[i]) {
			item.Value.Value = wanted[i].Value.Value
		}
	}
}

// equals ignores how a number or a string is spelled.
func (item Item) equals(other Item) bool { return meaning(item.Value) == meaning(other.Value) }

func meaning(value *hujson.Value) string {
	literal, _ := value.Value.(hujson.Literal)
	switch literal.Kind() {
	case '0':
		return fmt.Sprint(literal.Float())
	case '"':
		return `"` + literal.String()
	}
	return RawText(value)
}

// commentsInside joins the comments between a value's brackets, with the space around each.
func commentsInside(value *hujson.Value) (comments hujson.Extra) {
	keep := func(extras ...hujson.Extra) {
		for _, extra := range extras {
			if hasComment(extra) {
				comments = append(comments, extra...)
			}
		}
	}
	items := ItemsOf(value)
	for _, item := range items.All {
		keep(*item.lead)
		if item.lead != &item.Value.BeforeExtra {
			keep(item.Value.BeforeExtra)
		}
		keep(commentsInside(item.Value), item.Value.AfterExtra)
	}
	if items.end != nil {
		keep(*items.end)
	}
	return comments
}

func hasComment(extra hujson.Extra) bool { return len(bytes.Trim(extra, whitespace)) > 0 }

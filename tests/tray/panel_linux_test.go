package tray

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"

	"brimline/tests/harness"
)

// row is a visible line of the menu, as a panel would draw it.
type row struct {
	id      int32
	text    string
	depth   int
	enabled bool
}

type layout struct {
	ID         int32
	Properties map[string]dbus.Variant
	Children   []dbus.Variant
}

func (s *session) item(path dbus.ObjectPath) dbus.BusObject {
	s.T.Helper()
	harness.Eventually(s.T, "the item to register", func() bool { return len(s.registered()) > 0 })
	return s.bus.Object(s.registered()[0], path)
}

func (s *session) property(name string) any {
	s.T.Helper()
	value, err := s.item("/StatusNotifierItem").GetProperty("org.kde.StatusNotifierItem." + name)
	harness.Must(s.T, err)
	return value.Value()
}

func (s *session) awaitTitle(prefix string) {
	s.T.Helper()
	harness.Eventually(
		s.T,
		"the title "+prefix,
		func() bool { return strings.HasPrefix(s.property("Title").(string), prefix) },
	)
}

func (s *session) rows() (rows []row, revision uint32) {
	s.T.Helper()
	var root layout
	harness.Must(
		s.T,
		s.item("/StatusNotifierItem/menu").
			Call("com.canonical.dbusmenu.GetLayout", 0, int32(0), int32(-1), []string{}).
			Store(&revision, &root),
	)
	return flatten(s.T, root, 0), revision
}

func flatten(t testing.TB, parent layout, depth int) []row {
	var rows []row
	for _, variant := range parent.Children {
		var child layout
		harness.Must(t, variant.Store(&child))
		if child.Properties["visible"].Value() == false {
			continue
		}
		label, isText := child.Properties["label"].Value().(string)
		if !isText {
			label = "---"
		}
		rows = append(rows, row{
			id: child.ID, depth: depth,
			// A lone underscore marks a keyboard shortcut, and is not drawn.
			text:    strings.NewReplacer("__", "_", "_", "").Replace(label),
			enabled: child.Properties["enabled"].Value() != false,
		})
		rows = append(rows, flatten(t, child, depth+1)...)
	}
	return rows
}

func (s *session) menu() string {
	s.T.Helper()
	var drawn strings.Builder
	rows, _ := s.rows()
	for _, r := range rows {
		fmt.Fprintf(&drawn, "%s%s\n", strings.Repeat("  ", r.depth), r.text)
	}
	return drawn.String()
}

// awaitMenu returns the whole menu once it satisfies done, and is as it was at the last look. It is redrawn row by row.
func (s *session) awaitMenu(what string, done func(string) bool) (drawn string) {
	s.T.Helper()
	defer func() {
		if s.T.Failed() {
			s.T.Logf("the menu was:\n%s", drawn)
		}
	}()
	harness.Eventually(s.T, what, func() bool {
		last := drawn
		drawn = s.menu()
		// Submenus are filled in last, and this is the last of them.
		return drawn == last && strings.Contains(drawn, "Copy mcpServers JSON") && done(drawn)
	})
	return drawn
}

func (s *session) await(parts ...string) string {
	s.T.Helper()
	return s.awaitMenu(fmt.Sprintf("%q", parts), func(drawn string) bool {
		return harness.HasAll(drawn, parts...)
	})
}

// awaitGone waits for a menu that lacks one part, and has the others.
func (s *session) awaitGone(gone string, parts ...string) {
	s.T.Helper()
	s.awaitMenu(
		fmt.Sprintf("%q without %q", parts, gone),
		func(drawn string) bool { return !strings.Contains(drawn, gone) && harness.HasAll(drawn, parts...) },
	)
}

func (s *session) row(prefix string) (found row) {
	s.T.Helper()
	s.awaitMenu("the row "+prefix, func(string) bool {
		rows, _ := s.rows()
		i := slices.IndexFunc(rows, func(r row) bool { return strings.HasPrefix(r.text, prefix) })
		if i >= 0 {
			found = rows[i]
		}
		return i >= 0
	})
	return found
}

func (s *session) click(prefix string) {
	s.T.Helper()
	// No reply is awaited, since Quit may close the connection first.
	call := s.item("/StatusNotifierItem/menu").
		Call(
			"com.canonical.dbusmenu.Event",
			dbus.FlagNoReplyExpected,
			s.row(prefix).id,
			"clicked",
			dbus.MakeVariant(""),
			uint32(0),
		)
	harness.Must(s.T, call.Err)
}

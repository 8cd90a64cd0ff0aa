package page

import (
	"bytes"
	"html/template"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"brimline/app/text"
	"brimline/app/usage"
	assets "brimline/assets/page"
)

// tab is an entry of the sidebar. Its template is named after its id.
type tab struct {
	ID      Tab
	Title   string
	content func(*state) any
}

func tabs() []tab {
	return []tab{
		{Overview, "Overview", func(st *state) any { return st.overview() }},
		{Breakdown, "Breakdown", func(st *state) any { return st.breakdown() }},
		{Spend, "Spend", func(st *state) any { return st.spend() }},
		{Accounts, "Accounts", func(st *state) any { return st.accounts() }},
		{Guard, "Guard", func(st *state) any { return st.guard() }},
		{Agents, "Agents", func(st *state) any { return st.agents() }},
		{General, "General", func(st *state) any { return st.general() }},
	}
}

// frame is what surrounds a tab.
type frame struct {
	Tab              tab
	Tabs             []tab
	Content          template.HTML
	Notice           string
	Updated          string
	Broken           error
	Faults           []error
	Warnings, Unread []string
	FirstRun         firstRun
	Refresh, Hide    field
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"percent": text.Percent,
		"compact": text.Compact,
		"value":   text.Value,
		"capital": text.Capital,
		"hash":    usage.ShortHash,
		"share":   share,
		"spans":   spans,
		"words":   regexp.MustCompile(`\s+|\S+`).FindAllString,
		"isFlag":  regexp.MustCompile(`^-[a-z-]{1,24}$`).MatchString,
	}).ParseFS(assets.Files, "templates/*.html"))
})

func (s *site) serveTab(w http.ResponseWriter, r *http.Request, t tab) {
	st := s.state()
	st.query = r.URL.Query()
	var content bytes.Buffer
	// Agents are found, and the guard is turned off, without any settings.
	if !st.noSettings || t.ID == Agents || t.ID == Guard {
		if err := templates().ExecuteTemplate(&content, string(t.ID), t.content(st)); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
	}
	st.serveHTML(w, http.StatusOK, "frame", frame{
		Tab:      t,
		Tabs:     tabs(),
		Content:  template.HTML(content.String()),
		Notice:   st.Notice,
		Updated:  st.Updated(),
		Broken:   st.broken,
		Faults:   st.faults,
		Warnings: st.Settings.Warnings,
		Unread:   st.unread(),
		FirstRun: st.firstRun(),
		Refresh:  st.refreshButton(),
		Hide:     st.hideSwitch(),
	})
}

// serveHTML is the only way that HTML leaves the server, so no tab can forget to hide addresses.
func (st *state) serveHTML(w http.ResponseWriter, status int, name string, data any) {
	var html strings.Builder
	if err := templates().ExecuteTemplate(&html, name, data); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, st.redact(html.String())) // the tab may be gone
}

// share is a length in a drawing, as a percentage of the whole. Drawings are
// SVG because the content policy allows no style attribute.
func share(percent float64) string {
	return strconv.FormatFloat(min(max(percent, 0), 100), 'f', 2, 64) + "%"
}

// span is a stretch of a sentence.
type span struct {
	Text string
	Code bool
}

// spans finds the commands in a message, which stand between backticks.
func spans(message string) []span {
	if strings.Count(message, "`")%2 == 1 {
		return []span{{Text: message}} // An odd count means that a name holds a backtick, so pairs cannot be trusted.
	}
	var all []span
	for i, part := range strings.Split(message, "`") {
		all = append(all, span{Text: part, Code: i%2 == 1})
	}
	return all
}

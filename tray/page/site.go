package page

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"brimline/app/agent"
	"brimline/app/report"
	"brimline/app/report/guarding"
	"brimline/app/setup/connect"
	assets "brimline/assets/page"
)

// eventGap is the pause after a change, which lets a burst of changes, as from ten accounts, cause a single redraw.
const eventGap = 200 * time.Millisecond

// site serves the requests that the gate lets in.
type site struct {
	Backend
	// refreshedAt is when Refresh was last pressed.
	refreshedAt atomic.Pointer[time.Time]
	// lastFolderTried is a string that names the provider and the folder that the user last tried to add.
	lastFolderTried atomic.Value
}

func (s *site) routes() http.Handler {
	mux := http.NewServeMux()
	for _, t := range tabs() {
		mux.HandleFunc("GET /"+string(t.ID), func(w http.ResponseWriter, r *http.Request) { s.serveTab(w, r, t) })
	}
	mux.Handle("GET /static/", http.FileServerFS(assets.Files))
	mux.HandleFunc("GET /colours.css", s.serveColours)
	mux.HandleFunc("GET /events", s.serveEvents)
	mux.HandleFunc("POST /change", s.serveChange)
	return mux
}

// serveEvents tells the browser when to fetch its tab again.
func (s *site) serveEvents(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	changed := s.Service.WatchWithSpend(r.Context())
	for {
		fmt.Fprint(w, "data: changed\n\n")
		if http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case <-r.Context().Done():
			return
		case <-changed:
			time.Sleep(eventGap)
		}
	}
}

// state is everything as it stands for one request.
type state struct {
	*site
	report.View
	hideAddresses bool
	// broken is why config.json cannot be used. noSettings means that there is no earlier good version to fall back on.
	broken     error
	noSettings bool
	faults     []error
	// query chooses what a tab shows.
	query url.Values
	// form is the request for a change, with the inputs that were sent along.
	form url.Values
	// connections checks the agents' files, once for each request that needs them.
	connections func() ([]connect.Connection, error)
	// guardState reads the guard's state, also at most once for each request.
	guardState func() (guarding.Guard, error)
	// done is the message that confirms a change. It is empty if there is no more to say than that it was saved.
	done string
}

func (s *site) state() *state {
	v, faults := s.Service.LastGoodView(agent.Caller{})
	st := &state{site: s, View: v, broken: faults.Settings, noSettings: faults.NoSettings}
	st.connections = sync.OnceValues(s.Service.Connections)
	st.guardState = sync.OnceValues(func() (guarding.Guard, error) {
		if !st.noSettings {
			return s.Service.GuardState(v)
		}
		// A pause holds even without settings. The error is dropped because the settings' fault has its own banner.
		withDefaults, _ := s.Service.GuardView()
		return s.Service.GuardState(withDefaults)
	})
	st.noteFault(cmp.Or(faults.Snapshot, s.Service.WriterFault()))
	choices, err := s.Service.PageChoices()
	st.hideAddresses = choices.HideAddresses || err != nil
	return st
}

// noteFault records an error for a banner above the tab, so that the rest of the tab can still be shown.
func (st *state) noteFault(err error) {
	const most = 3
	if err == nil || len(st.faults) >= most {
		return
	}
	if !slices.ContainsFunc(st.faults, func(known error) bool { return known.Error() == err.Error() }) {
		st.faults = append(st.faults, err)
	}
}

package page

import (
	"fmt"
	"maps"
	"net/url"
	"slices"

	"brimline/app/usage"
)

// viewLink changes one part of what the tab shows. Its id lets it keep the focus when the tab is drawn again.
type viewLink struct {
	ID, Label, Query  string
	Current, Disabled bool
}

// options links to each value of a query's key, and gives the chosen one: the first, unless the query names another.
func (st *state) options(key string, values, labels []string) (options []viewLink, chosen string) {
	chosen = values[max(slices.Index(values, st.query.Get(key)), 0)]
	for i, value := range values {
		options = append(options, viewLink{
			ID:      key + "-" + usage.ShortHash(value),
			Label:   labels[i],
			Query:   st.queryWith(key, value),
			Current: value == chosen,
		})
	}
	return options, chosen
}

// queryWith is the tab's query with one key set to other values.
func (st *state) queryWith(key string, values ...string) string {
	query := url.Values{}
	maps.Copy(query, st.query)
	if key == "plan" || key == "window" { // another plan or window starts at its latest
		query.Del("back")
	}
	query[key] = values
	return "?" + query.Encode()
}

// opener is a link that shows or hides the rest of a list. The rest is rendered only while it is open, because naming
// each session in it means reading a file.
type opener struct {
	ID, Label, Query string
	Open             bool
}

func (st *state) opener(list, label string) *opener {
	open := st.query["open"]
	toggled := slices.DeleteFunc(slices.Clone(open), func(name string) bool { return name == list })
	isOpen := len(toggled) < len(open)
	if !isOpen {
		toggled = append(toggled, list)
	}
	return &opener{ID: "open-" + list, Label: label, Query: st.queryWith("open", toggled...), Open: isOpen}
}

func andMore(count int) string { return fmt.Sprintf("And %d more", count) }

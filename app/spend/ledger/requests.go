package ledger

import (
	"fmt"

	"brimline/app/spend"
)

// chooser picks, of the machines' records of one request, what counts.
type chooser struct {
	machines map[int64]string
	labels   map[importedLabel]*spend.Label
}

type importedLabel struct {
	label  *spend.Label
	source int64
}

func newChooser(state State) chooser {
	return chooser{machines: state.machines(), labels: map[importedLabel]*spend.Label{}}
}

// choose weighs one more record against the choice so far, which starts as the zero Event. This machine's record wins,
// and else the fullest.
func (c chooser) choose(chosen spend.Event, r *Request) spend.Event {
	if r.Status != Counted {
		return chosen
	}
	if r.Source == ThisMachine {
		return r.Event
	}
	name, counts := c.machines[r.Source]
	if !counts || (chosen.Label != nil && chosen.Label.Machine == "") {
		return chosen
	}
	key := importedLabel{r.Label, r.Source}
	if c.labels[key] == nil {
		c.labels[key] = new(*r.Label)
		c.labels[key].Machine = name
	}
	e := r.Event
	e.Label = c.labels[key]
	if chosen.Label == nil {
		return e
	}
	return chosen.Merge(e)
}

// eachCounted visits once each request of the records that list gives in order of day and key.
func eachCounted(state State, list func(visit func(Request)) error, visit func(spend.Event)) error {
	c := newChooser(state)
	var chosen spend.Event
	err := list(func(r Request) {
		if chosen.Label != nil && (r.Key != chosen.Key || r.UTCDay() != chosen.UTCDay()) {
			visit(chosen)
			chosen = spend.Event{}
		}
		chosen = c.choose(chosen, &r)
	})
	if chosen.Label != nil {
		visit(chosen)
	}
	return err
}

func eachOfDay(tables Tables, day spend.Day, visit func(spend.Event)) error {
	list := func(visit func(Request)) error { return tables.Day(day, visit) }
	return eachCounted(tables.State(), list, visit)
}

// Joined reads the ledger's requests for other packages.
type Joined struct{ Reader }

// DaysStamp changes when any request does, or the sources that count.
func (j Joined) DaysStamp() (stamp uint64, err error) {
	_, err = j.View(func(tables Tables) error {
		state := tables.State()
		stamp = spend.Hash(fmt.Append(nil, state.ID, state.Revision, state.machines()))
		return nil
	})
	return stamp, err
}

// ReadDay visits every machine's requests of a UTC day, each once, in order of time.
func (j Joined) ReadDay(day spend.Day, visit func(spend.Event)) error {
	var timeline spend.Timeline
	_, err := j.ViewDays(day, day, func(tables Tables) error {
		timeline = spend.Timeline{}
		return eachOfDay(tables, day, timeline.Add)
	})
	if err == nil {
		timeline.Each(visit)
	}
	return err
}

package ledger

import (
	"maps"
	"time"

	"brimline/app/spend"
)

// Machine is the requests that one source has brought in.
type Machine struct {
	Name string
	spend.DayReader
}

// Importer is a Reader that also holds other machines' requests. They join this machine's only in memory.
type Importer interface {
	Machines() []Machine
}

func machinesOf(store Reader) []Machine {
	if importer, ok := store.(Importer); ok {
		return importer.Machines()
	}
	return nil
}

// importStamps joins the machines' stamps of each day.
func importStamps(machines []Machine, from spend.Day) map[spend.Day]uint64 {
	joined := map[spend.Day]uint64{}
	for _, machine := range machines {
		stamps, _ := machine.DayStamps(from)
		for day, stamp := range stamps {
			joined[day] += stamp ^ spend.Hash([]byte(machine.Name))
		}
	}
	return joined
}

// addImported adds to a day the requests that only other machines have. A source's
// damaged day is left out, and its next run sends it again.
func addImported(file *spend.DayFile, machines []Machine, day spend.Day) {
	for _, machine := range machines {
		_ = machine.ReadDay(day, func(e spend.Event) {
			known := file.Find(e.Key).Label
			if known == nil || known.Machine != "" {
				e.Label.Machine = machine.Name
				file.Add(e)
			}
		})
	}
}

// changedImports lists the days of which the sources hold something else than at the last call.
func (t *dayTotals) changedImports() (days []spend.Day) {
	t.machines = machinesOf(t.store)
	stamps := importStamps(t.machines, t.from-1)
	either := maps.Clone(stamps)
	maps.Copy(either, t.importStamps)
	for day := range either {
		if stamps[day] != t.importStamps[day] {
			days = append(days, day)
			t.changed = append(t.changed, day)
		}
	}
	t.importStamps = stamps
	return days
}

// importedReplies gives the other machines' use of the last hour that has not been passed on yet.
func (t *dayTotals) importedReplies(file *spend.DayFile, now time.Time) (replies []reply) {
	if t.passedOn == nil || len(t.machines) == 0 {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	recent := now.Add(-spend.BurnWindow).UnixMilli()
	maps.DeleteFunc(t.passedOn, func(_ uint64, e spend.Event) bool { return e.At <= recent })
	for e := range file.Events {
		before := t.passedOn[e.Key]
		if e.Label.Machine != "" && e.At > recent && e.Sum() > before.Sum() {
			replies = append(replies, t.reply(before, e, 0))
			e.Label = new(*e.Label) // or it would pin all the labels of its day
			t.passedOn[e.Key] = e
		}
	}
	return replies
}

// Joined is a Reader whose days hold every machine's requests, each once.
type Joined struct{ Reader }

// DaysStamp changes when any machine's day file does.
func (j Joined) DaysStamp() (uint64, error) {
	stamp, err := j.Reader.DaysStamp()
	for _, imported := range importStamps(machinesOf(j.Reader), 0) {
		stamp += imported
	}
	return stamp, err
}

// ReadDay visits a day's requests in order.
func (j Joined) ReadDay(day spend.Day, visit func(spend.Event)) error {
	machines := machinesOf(j.Reader)
	if len(machines) == 0 {
		return j.Reader.ReadDay(day, visit)
	}
	var file spend.DayFile
	if err := j.Reader.ReadDay(day, func(e spend.Event) { file.Add(e) }); err != nil {
		return err
	}
	addImported(&file, machines, day)
	return file.Pack().Each(day, visit)
}

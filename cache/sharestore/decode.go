package sharestore

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"slices"

	"brimline/app/forecast/share"
	"brimline/app/jsonwalk"
)

var errMalformed = errors.New("it is not a window")

// windowDecoder reads the keys that most windows have, several times as fast as encoding/json does. It leaves every
// other key to that package, so a new field needs no code here.
type windowDecoder struct {
	jsonwalk.JSON
	err error
}

func decodeWindow(data []byte, w *share.Window) error {
	d := windowDecoder{JSON: jsonwalk.Open(data)}
	for key := range d.Keys {
		d.windowField(key, w)
	}
	if !d.Whole() {
		return errMalformed
	}
	return d.err
}

func (d *windowDecoder) windowField(key []byte, w *share.Window) {
	switch string(key) {
	case "version": // the document has read it
	case "method":
		w.Method = int(d.Count())
	case "window_seconds":
		w.Seconds = d.Count()
	case "start":
		d.text(&w.Start)
	case "end":
		d.text(&w.End)
	case "used":
		w.Used = d.floatOrNull()
	case "read_at":
		d.text(&w.ReadAt)
	case "readings":
		d.text(&w.Readings)
	case "usd":
		w.USD = d.Float()
	case "rated":
		w.Rated = string(d.Raw()) == "true"
	case "elsewhere":
		w.Elsewhere = d.floatOrNull()
	case "elsewhere_slots":
		d.text(&w.ElsewhereSlots)
	case "confidence":
		w.Confidence = share.Confidence(d.name())
	case "slot_seconds":
		w.SlotSeconds = d.Count()
	case "rows":
		for i := range d.Items {
			w.Rows = append(w.Rows, share.Row{})
			for key := range d.Keys {
				d.rowField(key, &w.Rows[i])
			}
		}
	default:
		d.otherField(key, w)
	}
}

func (d *windowDecoder) rowField(key []byte, row *share.Row) {
	switch string(key) {
	case "source":
		row.Source = d.name()
	case "session":
		row.Session = d.name()
	case "agent":
		row.Agent = d.name()
	case "project":
		row.Project = d.name()
	case "model":
		row.Model = d.name()
	case "p":
		row.Points = d.Float()
	case "usd":
		row.USD = d.Float()
	case "started":
		row.Started = d.Count()
	case "last":
		row.Last = d.Count()
	case "slots":
		d.text(&row.Slots)
	default:
		d.otherField(key, row)
	}
}

func (d *windowDecoder) otherField(key []byte, into any) {
	object := slices.Concat([]byte(`{"`), key, []byte(`":`), d.Raw(), []byte(`}`))
	d.err = cmp.Or(d.err, json.Unmarshal(object, into))
}

func (d *windowDecoder) name() string { return jsonwalk.Unescape(d.Text()) }

// text reads a time or slots, neither of which is written with an escape.
func (d *windowDecoder) text(into encoding.TextUnmarshaler) {
	d.err = cmp.Or(d.err, into.UnmarshalText(d.Text()))
}

func (d *windowDecoder) floatOrNull() *float64 {
	if d.Null() {
		return nil
	}
	return new(d.Float())
}

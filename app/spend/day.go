package spend

import "time"

const daySeconds = 24 * 3600

// Day is a calendar date, counted from 1970-01-01.
type Day int32

// DayOf is the date of t in its own zone.
func DayOf(t time.Time) Day {
	_, offset := t.Zone()
	return Day((t.Unix() + int64(offset)) / daySeconds)
}

// UTCDay is the date by which an event is filed and priced.
func (e Event) UTCDay() Day { return UTCDay(e.At) }

// UTCDay is the date in UTC of a time in Unix milliseconds.
func UTCDay(unixMilli int64) Day { return Day(unixMilli / (daySeconds * 1000)) }

// ParseDay reads a date such as 2027-01-02.
func ParseDay(date string) (Day, error) {
	t, err := time.Parse(time.DateOnly, date)
	return DayOf(t), err
}

// Start is the day's midnight in a zone.
func (d Day) Start(zone *time.Location) time.Time {
	return time.Date(1970, time.January, 1+int(d), 0, 0, 0, 0, zone)
}

func (d Day) String() string { return d.Start(time.UTC).Format(time.DateOnly) }

// calendar converts times to local dates. It caches the last answer for a quarter of an hour, because in every zone
// the date changes on such a boundary.
type calendar struct {
	zone    *time.Location
	quarter int64
	day     Day
}

func (c *calendar) dayAt(unixMilli int64) Day {
	quarter := unixMilli / (15 * time.Minute).Milliseconds()
	if quarter != c.quarter {
		c.quarter = quarter
		c.day = DayOf(time.UnixMilli(unixMilli).In(c.zone))
	}
	return c.day
}

package usage

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"
)

const mondayToFriday = WorkDays(0b0111110)

// january gives a time in the week of Monday, January 4, 2027.
func january(day, hour int) time.Time { return time.Date(2027, 1, day, hour, 0, 0, 0, time.UTC) }

func workedWeek(days WorkDays, used float64, resets, now time.Time) Limit {
	return Limit{
		Seconds:     OneWeek,
		Percent:     &used,
		ResetsAt:    resets,
		ReadAt:      now,
		Preferences: Preferences{WorkDays: days},
	}
}

func TestAWeekIsPacedByItsWorkDays(t *testing.T) {
	for name, c := range map[string]struct {
		days        WorkDays
		used, even  float64
		now, resets time.Time
		pace        Pace
		empty       time.Time
	}{
		"Friday, with every day": {
			used: 80, now: january(8, 0), resets: january(11, 0),
			even: 400.0 / 7, pace: PaceRunningHot, empty: january(9, 0),
		},
		"Friday, resting at weekends": {
			days: mondayToFriday, used: 80, now: january(8, 0), resets: january(11, 0),
			even: 80, pace: PaceOnPace,
		},
		"the forecast skips the weekend": { // half went on Thursday and half of Friday
			days: mondayToFriday, used: 50, now: january(8, 12), resets: january(14, 0),
			even: 30, pace: PaceRunningHot, empty: january(12, 0),
		},
		"use on a day of rest is not infinitely fast": {
			days: mondayToFriday, used: 50, now: january(10, 12), resets: january(16, 0),
			even: 0, pace: PaceRunningHot, empty: january(12, 0),
		},
		"no forecast lies past the reset": {
			days: mondayToFriday, used: 16, now: january(10, 12), resets: january(16, 0),
			even: 0, pace: PaceRunningHot,
		},
	} {
		l := workedWeek(c.days, c.used, c.resets, c.now)
		even, _ := l.EvenPercent(c.now)
		pace := Account{}.Pace(l, c.now)
		empty := Account{}.EmptyAt(l, c.now)
		if math.Abs(even-c.even) > 0.01 || pace != c.pace || !empty.Equal(c.empty) {
			t.Errorf("%s: even at %g, %s, empty at %v", name, even, pace, empty)
		}
	}
}

func TestAShortWindowCountsEveryDay(t *testing.T) {
	saturday := january(9, 12)
	l := workedWeek(mondayToFriday, 40, saturday.Add(3*time.Hour), saturday)
	l.Seconds = FiveHours
	even, _ := l.EvenPercent(saturday)
	if even != 40 {
		t.Errorf("after two hours of five, even is %g", even)
	}
}

func TestRoomReturnsOnAWorkDay(t *testing.T) {
	// The week began on Wednesday. By the end of Friday 60% is due, and 70% by noon on Monday.
	friday := january(8, 12)
	got := workedWeek(mondayToFriday, 70, january(13, 0), friday).comfortableAt(friday)
	if !got.Equal(january(11, 12)) {
		t.Errorf("room returns at %v", got)
	}
}

func TestDaysLeft(t *testing.T) {
	thursday := january(7, 9)
	for days, want := range map[WorkDays]int{0: 6, mondayToFriday: 4} {
		got := workedWeek(days, 10, january(12, 15), thursday).DaysLeft(thursday)
		if got != want {
			t.Errorf("%v: %d days from Thursday to Tuesday, want %d", days.Names(), got, want)
		}
	}
}

// Santiago and Havana change their clocks at midnight.
func TestWorkingTimeAgreesWithCountingHours(t *testing.T) {
	zones := []string{"UTC", "Europe/Berlin", "America/Santiago", "America/Havana", "Asia/Beirut"}
	rapid.Check(t, func(t *rapid.T) {
		zone, err := time.LoadLocation(rapid.SampledFrom(zones).Draw(t, "zone"))
		if err != nil {
			t.Fatal(err)
		}
		days := WorkDays(rapid.IntRange(0, 127).Draw(t, "days"))
		from := january(rapid.IntRange(1, 365).Draw(t, "day"), rapid.IntRange(0, 23).Draw(t, "hour")).In(zone)
		to := from.Add(time.Duration(rapid.IntRange(0, 24*90).Draw(t, "hours")) * time.Hour)
		var want time.Duration
		for hour := from; hour.Before(to); hour = hour.Add(time.Hour) {
			if days.Has(hour.Weekday()) {
				want += time.Hour
			}
		}
		got := days.between(from, to)
		if got != want {
			t.Fatalf("%v from %v to %v, want %v", got, from, to, want)
		}
		end := days.after(from, want)
		if end.After(to) || days.between(from, end) != want {
			t.Fatalf("%v after %v ends at %v", want, from, end)
		}
	})
}

func TestWhatIsLeftAlwaysHasItsWord(t *testing.T) {
	for figure, want := range map[Figure]string{
		{62, BasisRead, true}:      "38% left",
		{62.5, BasisRead, true}:    "37% left",
		{62, BasisEstimated, true}: "~38% left",
		{0, BasisRead, true}:       "100% left",
		{0.3, BasisRead, true}:     "99.7% left",
		{104, BasisRead, true}:     "0% left",
		{0, BasisUnknown, true}:    "unknown",
		{62, BasisRead, false}:     "62%",
	} {
		if figure.String() != want {
			t.Errorf("%#v is %s, want %s", figure, figure, want)
		}
	}
}

package gemini

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/usage"
	"brimline/providers/internal/field"
)

const thirdPartyPool = "Claude and GPT models"

// parseBucket reads one quota bucket, whose id is "<group>-<window>". The group's
// name is optional. It is not ok for a bucket that is switched off: once the week
// is spent, the 5-hour bucket can still look full.
func parseBucket(bucketID, groupName string, bucket gjson.Result, now time.Time) (limit usage.Limit, ok bool) {
	if !bucket.IsObject() || bucket.Get("disabled").Bool() {
		return usage.Limit{}, false
	}
	group, window := bucketID, ""
	if i := strings.LastIndexByte(bucketID, '-'); i >= 0 {
		group, window = bucketID[:i], bucketID[i+1:]
	}
	limit = usage.Limit{
		Seconds:  windowSeconds(cmp.Or(bucket.Get("window").Str, window)),
		Scope:    scopeOf(group, groupName),
		ResetsAt: field.Time(bucket.Get("reset_time")),
	}
	if seconds := bucket.Get("reset_in_seconds").Int(); limit.ResetsAt.IsZero() && seconds > 0 {
		limit.ResetsAt = now.Add(time.Duration(seconds) * time.Second).Truncate(time.Second).UTC()
	}
	remaining, known := field.Number(bucket.Get("remaining_fraction"))
	if known && remaining >= 0 && remaining <= 1 {
		limit.Percent = new(100 * (1 - remaining))
	}
	// An untouched window has not started, and its reset slides with the clock.
	if remaining == 1 {
		limit.ResetsAt = time.Time{}
	}
	return limit, true
}

func windowSeconds(window string) int64 {
	switch window {
	case "5h":
		return usage.FiveHours
	case "daily":
		return usage.OneDay
	case "weekly":
		return usage.OneWeek
	}
	return 0
}

func scopeOf(group, name string) string {
	switch group {
	case "gemini":
		return ""
	case "3p":
		return thirdPartyPool
	}
	return cmp.Or(name, field.Title(group), "Other models")
}

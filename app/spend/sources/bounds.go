package sources

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
)

// The most that one document may list. An empty entry takes three bytes to print and hundreds to hold, so the size
// of the output alone does not bound memory.
const (
	maxAccounts = 100
	maxLimits   = 64 // of one account
	maxGroups   = 50_000
	maxRequests = 100_000
)

// checkBounds refuses a document that lists too much, before any of it is decoded.
func checkBounds(document gjson.Result) error {
	accounts := 0
	for account := range entries(document, "accounts") {
		accounts++
		if accounts > maxAccounts {
			return fmt.Errorf("it prints over %d accounts", maxAccounts)
		}
		if countEntries(account, "limits", maxLimits) > maxLimits {
			return fmt.Errorf("it prints over %d limits for one account", maxLimits)
		}
	}
	if countEntries(document, "withdrawn", maxRequests) > maxRequests {
		return fmt.Errorf("it withdraws over %d requests at once", maxRequests)
	}
	groups := 0
	requests := 0
	for group := range entries(document, "requests") {
		groups++
		requests += countEntries(group, "rows", maxRequests)
		if groups > maxGroups || requests > maxRequests {
			const tooMany = `it prints over %d requests or %d groups at once; ` +
				`send them in parts, with "cursor" and "more"`
			return fmt.Errorf(tooMany, maxRequests, maxGroups)
		}
	}
	return nil
}

// entries ranges over an object's list of that name. Like encoding/json, it takes the name in any letter case, and
// each time that it occurs.
func entries(object gjson.Result, name string) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		for key, list := range object.ForEach {
			if !strings.EqualFold(key.Str, name) || !list.IsArray() {
				continue
			}
			for _, entry := range list.ForEach {
				if !yield(entry) {
					return
				}
			}
		}
	}
}

// countEntries stops counting once it has passed most.
func countEntries(object gjson.Result, name string, most int) (count int) {
	for range entries(object, name) {
		count++
		if count > most {
			break
		}
	}
	return count
}

// maxPages is how many times in a row a source is run because it has more.
const maxPages = 100

// pageCount follows the runs of one sync, so that a source which always says that it has more is stopped.
type pageCount struct {
	startedAt time.Time
	checksums []uint64 // of each page's requests
}

// add refuses a page that promises more, but has the same requests as an earlier one.
func (p *pageCount) add(doc Document) error {
	var checksum uint64
	for _, group := range doc.Requests {
		for _, row := range group.Rows {
			checksum += spend.Hash(binary.AppendUvarint(nil, row[0]))
		}
	}
	for _, withdrawn := range doc.Withdrawn {
		checksum += spend.Hash(binary.AppendUvarint(nil, withdrawn[0]))
	}
	if doc.More && slices.Contains(p.checksums, checksum) {
		return errors.New(`it keeps saying "more", but sends no new request`)
	}
	p.checksums = append(p.checksums, checksum)
	return nil
}

// exhausted says why no further page may be asked for in this sync, or is "".
func (p *pageCount) exhausted(now time.Time) string {
	if len(p.checksums) < maxPages && usage.Age(p.startedAt, now) < timeout {
		return ""
	}
	runs := text.Count(len(p.checksums), "run")
	return "it still had more to send after " + runs + "; the next reading goes on from there"
}

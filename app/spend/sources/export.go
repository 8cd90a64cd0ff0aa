package sources

import (
	"strings"
	"time"

	"brimline/app/spend"
)

// pageSize keeps a document under maxOutput, even if each request has a label of its own.
const pageSize = 20_000

// OwnRequests are those that this machine has read from its logs.
type OwnRequests interface {
	Changes(cursor string, size int, horizon time.Time) (spend.Page, error)
}

// Export gives the accounts that are signed in here, and one page of the requests that the cursor's holder lacks.
// What other sources brought in is left out, so machines can import each other.
func Export(out Outgoing, own OwnRequests, cursor string, now time.Time) (doc Document, err error) {
	scope := out.scope() + "."
	cursor, inScope := strings.CutPrefix(cursor, scope)
	if !inScope {
		cursor = ""
	}
	// Skip a page whose requests are all withheld, or the importer would take this source to be stuck.
	for {
		doc, err = exportPage(out, own, cursor, now)
		if err != nil || !doc.More || len(doc.Requests)+len(doc.Withdrawn) > 0 {
			doc.Cursor = scope + doc.Cursor
			return doc, err
		}
		cursor = doc.Cursor
	}
}

func exportPage(out Outgoing, own OwnRequests, cursor string, now time.Time) (Document, error) {
	page, err := own.Changes(cursor, pageSize, now.Add(clockTolerance))
	if err != nil {
		return Document{}, err
	}
	doc := Document{
		Version:  documentVersion,
		Now:      now.UTC(),
		Accounts: out.accounts(),
		From:     now.Add(clockTolerance).UnixMilli(),
		Cursor:   page.Cursor,
		More:     page.More,
	}
	for _, e := range page.Withdrawn {
		if _, sent := out.label(*e.Label); sent {
			doc.Withdrawn = append(doc.Withdrawn, withdrawal{e.Key, uint64(e.At)})
		}
	}
	groups := map[spend.Label]int{}
	for _, e := range page.Requests {
		i, known := groups[*e.Label]
		if !known {
			label, sent := out.label(*e.Label)
			if !sent {
				continue
			}
			i = len(groups)
			groups[*e.Label] = i
			doc.Requests = append(doc.Requests, Requests{Label: label})
		}
		r := rowOf(e)
		if r.plausible(now) {
			doc.Requests[i].Rows = append(doc.Requests[i].Rows, r)
		}
	}
	return doc, nil
}

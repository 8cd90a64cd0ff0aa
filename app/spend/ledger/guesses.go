package ledger

import (
	"hash/maphash"
	"maps"
	"slices"

	"brimline/app/spend"
)

// guessedLabels ranges over the labels of a batch whose account is a guess.
func (b Batch) guessedLabels(yield func(*spend.Label) bool) {
	for _, packs := range b.Days {
		for _, packed := range packs {
			for i := range packed.Labels {
				if packed.Labels[i].Guessed && !yield(&packed.Labels[i]) {
					return
				}
			}
		}
	}
}

// keepEarlierAccounts gives a guessed label the account that its session had under earlier rules. For requests that
// only newer rules find, that is a better guess than whoever is signed in by then.
func keepEarlierAccounts(tables Tables, batch Batch) error {
	sessions := map[string]bool{}
	for label := range batch.guessedLabels {
		sessions[label.Session] = true
	}
	delete(sessions, "")
	if len(sessions) == 0 {
		return nil
	}
	stored, err := tables.SessionLabels(slices.Collect(maps.Keys(sessions)))
	type folderSession struct{ folder, session string }
	accounts := map[folderSession]string{}
	for _, label := range stored {
		if label.Rules < spend.Rules && !label.Settled() {
			accounts[folderSession{label.Folder, label.Session}] = label.Account
		}
	}
	for label := range batch.guessedLabels {
		account := accounts[folderSession{label.Folder, label.Session}]
		if account != "" {
			label.Account = account
		}
	}
	return err
}

// guesses remembers which accounts were guessed during one scan, so that a copy in a later batch can still correct
// them. Once the scan is over a request keeps its account.
type guesses struct {
	seed   maphash.Seed
	labels map[uint64]bool
	after  int64 // the ledger's revision before the scan
}

// note adds a batch's guesses, and returns the function that marks a stored record as guessed again.
func (g *guesses) note(batch Batch, state State) func(*Request) {
	if g.labels == nil {
		*g = guesses{seed: maphash.MakeSeed(), labels: map[uint64]bool{}, after: state.Revision}
	}
	for label := range batch.guessedLabels {
		g.labels[maphash.Comparable(g.seed, *label)] = true
	}
	return func(r *Request) {
		if r.Revision <= g.after || r.Source != ThisMachine {
			return
		}
		guessed := *r.Label
		guessed.Guessed = true
		if g.labels[maphash.Comparable(g.seed, guessed)] {
			r.Label = &guessed
		}
	}
}

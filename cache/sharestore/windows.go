package sharestore

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"brimline/app/forecast"
	"brimline/app/forecast/share"
	"brimline/app/usage"
	"brimline/cache"
)

const sharesDir = "shares"

func accountFile[T any](s Store, account, name string) cache.Document[T] {
	return cache.Document[T]{
		Dir:      s.dir,
		Name:     filepath.Join(sharesDir, usage.ShortHash(account), name+".json"),
		Version:  1,
		Unsynced: true,
	}
}

func (s Store) window(account string, ref share.Ref) cache.Document[share.Window] {
	file := accountFile[share.Window](s, account, fmt.Sprintf("%s-%d-%d", ref.Limit, ref.Start, ref.End))
	file.Decode = decodeWindow
	return file
}

// Windows lists an account's windows, oldest first.
func (s Store) Windows(account string) (refs []share.Ref, err error) {
	names, err := s.dir.Names(filepath.Join(sharesDir, usage.ShortHash(account)))
	refs = make([]share.Ref, 0, len(names))
	for _, name := range names {
		limit, times, _ := strings.Cut(strings.TrimSuffix(name, ".json"), "-")
		from, to, _ := strings.Cut(times, "-")
		start, startErr := strconv.ParseInt(from, 10, 64)
		if end, endErr := strconv.ParseInt(to, 10, 64); startErr == nil && endErr == nil {
			refs = append(refs, share.Ref{Limit: limit, Start: start, End: end})
		}
	}
	slices.SortFunc(refs, func(a, b share.Ref) int {
		if a.Start != b.Start {
			return cmp.Compare(a.Start, b.Start)
		}
		return cmp.Or(cmp.Compare(a.Limit, b.Limit), cmp.Compare(a.End, b.End))
	})
	return refs, err
}

// Window reads one. It is the zero Window if the file is gone or damaged.
func (s Store) Window(account string, ref share.Ref) (share.Window, error) {
	w, err := s.window(account, ref).LoadOrReset()
	if w.SlotSeconds <= 0 || w.Ref() != ref {
		return share.Window{}, err
	}
	return w, err
}

// SaveWindow replaces one.
func (s Store) SaveWindow(account string, w share.Window) error {
	return s.window(account, w.Ref()).Save(w)
}

// DeleteWindow removes one.
func (s Store) DeleteWindow(account string, ref share.Ref) error {
	return os.RemoveAll(s.dir.Path(s.window(account, ref).Name))
}

type sampleFile struct {
	Samples []forecast.Sample `json:"samples"`
}

// Samples reads what the account's shortest window held, day by day.
func (s Store) Samples(account string) ([]forecast.Sample, error) {
	file, err := accountFile[sampleFile](s, account, "sizes").LoadOrReset()
	return file.Samples, err
}

// SaveSamples replaces them.
func (s Store) SaveSamples(account string, samples []forecast.Sample) error {
	return accountFile[sampleFile](s, account, "sizes").Save(sampleFile{samples})
}

// wallet is kept apart from the derived files, since nothing can rebuild it.
func (s Store) wallet(account string) cache.Document[share.Wallet] {
	return cache.Document[share.Wallet]{
		Dir:     s.dir,
		Name:    filepath.Join("wallets", usage.ShortHash(account)+".json"),
		Version: 1,
	}
}

// Wallet reads the charges beyond an account's plan.
func (s Store) Wallet(account string) (share.Wallet, error) { return s.wallet(account).LoadOrReset() }

// SaveWallet replaces them.
func (s Store) SaveWallet(account string, w share.Wallet) error { return s.wallet(account).Save(w) }

func (s Store) progress() cache.Document[share.Progress] {
	return cache.Document[share.Progress]{
		Dir:      s.dir,
		Name:     filepath.Join(sharesDir, "progress.json"),
		Version:  1,
		Unsynced: true,
	}
}

// Progress reads when the whole history was last worked out.
func (s Store) Progress() (share.Progress, error) { return s.progress().LoadOrReset() }

// SaveProgress replaces it.
func (s Store) SaveProgress(p share.Progress) error { return s.progress().Save(p) }

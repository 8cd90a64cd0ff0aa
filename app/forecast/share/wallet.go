package share

import (
	"time"

	"brimline/app/spend"
	"brimline/app/usage"
)

const (
	chargeSlot = 15 * time.Minute
	// maxCharges covers the whole history. A bound by age would let a wrong clock delete what nothing can rebuild.
	maxCharges = int(usage.HistoryDays * day / chargeSlot)
)

// Wallet records what was charged beyond an account's plan. Providers give only the month's total, so it starts at the
// first reading.
type Wallet struct {
	Used *float64 `json:"used"` // as last read
	// FellFrom is the total before that, if it was higher.
	FellFrom *float64 `json:"fell_from,omitempty"`
	Charges  []Charge `json:"charges,omitempty"`
}

// Charge is a rise of the total, in the wallet's currency, within a quarter of an hour from a time.
type Charge struct {
	At     time.Time `json:"at"`
	Amount float64   `json:"amount"`
}

func (k *Keeper) recordWallet(f *followed, account usage.Account) error {
	if account.Wallet == nil || account.Wallet.Used == nil || (f.wallet != nil && *f.wallet == *account.Wallet.Used) {
		return nil
	}
	w, err := k.Store.Wallet(account.ID)
	used := *account.Wallet.Used
	if err == nil && (w.Used == nil || *w.Used != used) {
		w.record(used, account.VerifiedAt.UTC().Truncate(chargeSlot))
		err = k.Store.SaveWallet(account.ID, w)
	}
	if err == nil {
		f.wallet = &used
	}
	return err
}

func (w *Wallet) record(used float64, at time.Time) {
	last := w.Used
	// A total that falls has begun a new month, unless it comes straight back: providers sometimes give 0 by mistake.
	if w.FellFrom != nil && used >= *w.FellFrom {
		last = w.FellFrom
	}
	w.Used = &used
	w.FellFrom = nil
	if last == nil || used <= *last {
		if last != nil && used < *last {
			w.FellFrom = last
		}
		return
	}
	w.Charges = w.Charges[max(len(w.Charges)-maxCharges+1, 0):]
	n := len(w.Charges)
	if n == 0 || !w.Charges[n-1].At.Equal(at) {
		w.Charges = append(w.Charges, Charge{At: at})
	}
	charge := &w.Charges[len(w.Charges)-1]
	charge.Amount = spend.Round(charge.Amount+used-*last, 2)
}

// Since adds up the charges from a time on.
func (w Wallet) Since(since time.Time) (amount float64) {
	for _, charge := range w.Charges {
		if !charge.At.Before(since.Truncate(chargeSlot)) {
			amount += charge.Amount
		}
	}
	return spend.Round(amount, 2)
}

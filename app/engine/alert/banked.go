package alert

import (
	"fmt"
	"time"

	"brimline/app/engine/observer"
	"brimline/app/text"
	"brimline/app/usage"
)

// bankedWarning is how long before a banked reset lapses the user is told. It leaves time to use up a window first.
const bankedWarning = 48 * time.Hour

// bankedLapse tells once of each banked reset that will soon lapse. An empty notify_at turns it off.
func (o *Observer) bankedLapse(account usage.NamedAccount, in observer.Input) (observer.Notice, bool) {
	key := account.ID + " banked"
	_, lapse := account.Banked(in.Now)
	soon := !lapse.IsZero() && lapse.Sub(in.Now) <= bankedWarning
	if !soon || len(in.Settings.NotifyAt) == 0 || usage.SameWindow(lapse, o.told[key].Window) {
		return observer.Notice{}, false
	}
	o.told[key] = Told{Window: lapse, At: in.Now.UTC()}
	return observer.Notice{
		Title: fmt.Sprintf("%s: a banked limit reset lapses in %s", account.Name, text.Span(lapse.Sub(in.Now))),
		Body:  fmt.Sprintf("Redeem it in %s by %s, or it is lost.", account.Info.Tool, text.Clock(lapse, in.Now)),
	}, true
}

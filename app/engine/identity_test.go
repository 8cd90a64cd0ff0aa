package engine_test

import (
	"os"
	"testing"
	"time"

	"brimline/app/usage"
	"brimline/cache/settingsstore"
)

func TestAFolderThatNamesNobodyStaysWithItsLastAccount(t *testing.T) {
	simulate(t, func(w *world) {
		w.run(w.engine())
		w.signIn(nameless(nil)) // as with read_tokens off
		pass(time.Minute)
		w.expect("a", usage.StatusOK, 40)
		w.signIn(nameless(problem(usage.StatusSignedOut)))
		pass(time.Minute)
		w.expect("a", usage.StatusSignedOut, 40)

		w.signIn(nameless(problem(usage.StatusSignedOut)), w.token("a", "~/.acme-b", "moved"))
		pass(time.Minute)
		accounts := w.accounts()
		if len(accounts) != 2 || accounts[0].WasRead() ||
			accounts[1].Folder().Path != "~/.acme-b" {
			t.Errorf("an account that moved is still offered in its old folder: %+v", accounts)
		}
	})
}

func TestALateReplyOfTheLastAccountIsNotTheNewOnes(t *testing.T) {
	simulate(t, func(w *world) {
		theirs := used(80, 4*time.Hour)
		w.replyWith(theirs, nil)
		w.run(w.engine())
		w.signIn(withoutToken("b", "~/.acme", nil))
		report := func(reading usage.Reading) {
			pass(time.Second)
			reading.Source = usage.SourceStatusLine
			reading.At = w.now()
			w.must(
				w.limits.LeavePassiveReading(
					"session",
					usage.PassiveReading{Provider: "acme", Folder: "~/.acme", AccountID: "acme:b", Reading: reading},
				),
			)
			pass(5 * time.Second)
		}
		report(used(3, time.Hour)) // this also reveals the change, before the next look is due
		w.expect("b", usage.StatusOK, 3)
		report(theirs)
		w.expect("b", usage.StatusOK, 3)
	})
}

func TestLiveShowsAWaitingStatusLineAndLeavesItThere(t *testing.T) {
	simulate(t, func(w *world) {
		w.signIn(withoutToken("a", "~/.acme", nil))
		w.statusLine(w.now(), 42)
		a := w.live()
		if len(a.Limits) != 1 || *a.Limits[0].Percent != 42 {
			t.Errorf("got %+v", a)
		}
		w.run(w.engine())
		w.expect("a", usage.StatusOK, 42)
	})
}

func TestSettingsThatAnEditorMovedAwayStayInForce(t *testing.T) {
	simulate(t, func(w *world) {
		const off = `{"providers": {"acme": false}}`
		w.configure(off)
		w.run(w.engine())
		w.must(os.Remove(w.dir.Path(settingsstore.File)))
		pass(5 * time.Second)
		w.configure(off)
		pass(time.Minute)
		w.expectRequests(0)
		w.must(os.Remove(w.dir.Path(settingsstore.File)))
		pass(15 * time.Second)
		w.expectRequests(1)
	})
}

package page

import (
	"context"
	"time"

	"brimline/app/usage"
)

func (st *state) refreshButton() field {
	return field{
		Name:    "refresh",
		Label:   "Refresh",
		Control: controlButton,
		apply: func(ctx context.Context, _ string) error {
			st.refreshedAt.Store(nil)
			if err := st.Service.Refresh(ctx); err != nil {
				return err
			}
			st.refreshedAt.Store(&st.Now)
			st.done = st.site.state().RefreshedSince(st.Now).Words()
			return nil
		},
	}
}

// unread names what the last Refresh did not read, until it has been read or 2 minutes have passed.
func (st *state) unread() (sentences []string) {
	began := st.refreshedAt.Load()
	if began != nil && usage.Age(*began, st.Now) < 2*time.Minute {
		for _, sentence := range st.RefreshedSince(*began).Unread {
			sentences = append(sentences, st.redact(sentence))
		}
	}
	return sentences
}

package cli

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/host"
	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/text"
)

const (
	priceListURL     = "https://models.dev/api.json"
	maxPriceList     = 64 << 20
	priceListTimeout = time.Minute
)

// priceUpdate is the answer of `prices update`.
type priceUpdate struct {
	SchemaVersion int      `json:"schemaVersion"`
	Date          string   `json:"date"`
	Models        []string `json:"models"`
}

func pricesUpdateCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "update", Args: cobra.NoArgs,
		Short: "Fetch models.dev's prices for the models that the table lacks",
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		table, err := a.fetchPrices(cmd.Context())
		if err != nil {
			return fmt.Errorf("fetching %s: %w; the prices are unchanged", priceListURL, err)
		}
		// A broken price file is no reason to stop: this may be what mends it.
		known, _ := a.Ledger.Prices()
		table = table.FillingGapsOf(known, a.priceDay())
		if err := a.Ledger.SaveFetchedPrices(table); err != nil {
			return err
		}
		update := priceUpdate{SchemaVersion: report.SchemaVersion, Date: table.Date, Models: slices.AppendSeq([]string{}, maps.Keys(table.Models))}
		slices.Sort(update.Models)
		return a.show(*asJSON, update, func(s *screen) {
			s.linef("Fetched prices now cover %s that the built-in table lacks. Past days use them too.", text.Count(len(update.Models), "model"))
		})
	}
	return cmd
}

func (a *App) fetchPrices(ctx context.Context) (spend.Table, error) {
	response, err := a.Host.Get(ctx, host.Request{URL: priceListURL, Timeout: priceListTimeout, MaxBytes: maxPriceList})
	if err != nil {
		return spend.Table{}, err
	}
	if response.Status != http.StatusOK {
		return spend.Table{}, fmt.Errorf("HTTP status %d", response.Status)
	}
	return spend.ParseModelsDev(response.Body, a.Catalog)
}

package cli

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/text"
)

// priceList is the answer of `prices`.
type priceList struct {
	SchemaVersion int           `json:"schemaVersion"`
	Date          string        `json:"date"`
	FetchedDate   *string       `json:"fetchedDate"`
	Models        []spend.Quote `json:"models"`
}

func pricesCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "prices", GroupID: groupAsk, Args: cobra.NoArgs,
		Short: "The API prices that spend is worked out with",
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		prices, err := a.Prices()
		if err != nil {
			return err
		}
		list := priceList{
			SchemaVersion: report.SchemaVersion,
			Date:          prices.BuiltIn.Date,
			Models:        prices.List(spend.DayOf(a.Host.Now().UTC())),
		}
		if prices.Fetched.Date != "" {
			list.FetchedDate = &prices.Fetched.Date
		}
		return a.show(*asJSON, list, func(s *screen) {
			s.prices(list)
			s.linef("Add your own in %s.", a.Host.Abbreviate(a.PricesPath()))
		})
	}
	cmd.AddCommand(pricesUpdateCommand(a))
	return cmd
}

func (s *screen) prices(list priceList) {
	rows := [][]string{s.heading("Model", "Input", "Read", "Write", "1h write", "Output", "")}
	for _, quote := range list.Models {
		row := []string{quote.Model}
		rates := []float64{quote.Input, quote.CacheRead, quote.CacheWrite, quote.CacheWrite1h, quote.Output}
		for _, rate := range rates {
			row = append(row, strconv.FormatFloat(rate, 'f', -1, 64))
		}
		remark := ""
		if quote.Source != spend.BuiltIn {
			remark = quote.Source + " "
		}
		long := quote.LongContext
		if long != nil {
			remark += "more over " + text.Compact(long.Over)
		}
		rows = append(rows, append(row, s.paint(toneQuiet, remark)))
	}
	s.table(alignRight(rows, 1, 6))
	dates := "Built-in prices are of " + list.Date
	if list.FetchedDate != nil {
		dates += fmt.Sprintf(", fetched ones of %s", *list.FetchedDate)
	}
	s.linef("\nUSD per million tokens. %s.", dates)
}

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
		table, err := a.UpdatePrices(cmd.Context())
		if err != nil {
			return err
		}
		update := priceUpdate{
			SchemaVersion: report.SchemaVersion,
			Date:          table.Date,
			Models:        slices.AppendSeq([]string{}, maps.Keys(table.Models)),
		}
		slices.Sort(update.Models)
		return a.show(*asJSON, update, func(s *screen) {
			models := text.Count(len(update.Models), "model")
			s.linef("Fetched prices now cover %s that the built-in table lacks. Past days use them too.", models)
		})
	}
	return cmd
}

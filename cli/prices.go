package cli

import (
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/text"
	"brimline/cache/ledgerstore"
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
		prices, err := a.Ledger.Prices()
		if err != nil {
			return err
		}
		list := priceList{SchemaVersion: report.SchemaVersion, Date: prices.BuiltIn.Date, Models: prices.List(a.priceDay())}
		if prices.Fetched.Date != "" {
			list.FetchedDate = &prices.Fetched.Date
		}
		return a.show(*asJSON, list, func(s *screen) {
			s.prices(list)
			s.linef("Add your own in %s.", a.Host.Abbreviate(a.Dir.Path(ledgerstore.PricesFile)))
		})
	}
	cmd.AddCommand(pricesUpdateCommand(a))
	return cmd
}

func (a *App) priceDay() spend.Day { return spend.DayOf(a.Host.Now().In(time.UTC)) }

func (s *screen) prices(list priceList) {
	rows := [][]string{s.heading("Model", "Input", "Read", "Write", "1h write", "Output", "")}
	for _, quote := range list.Models {
		row := []string{quote.Model}
		for _, rate := range []float64{quote.Input, quote.CacheRead, quote.CacheWrite, quote.CacheWrite1h, quote.Output} {
			row = append(row, strconv.FormatFloat(rate, 'f', -1, 64))
		}
		remark := ""
		if quote.Source != spend.BuiltIn {
			remark = quote.Source + " "
		}
		if long := quote.LongContext; long != nil {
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

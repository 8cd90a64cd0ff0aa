package cache

import (
	"errors"
	"fmt"
	"io/fs"

	"brimline/app/spend"
	"brimline/assets/prices"
)

const (
	// PricesFile holds the user's own prices.
	PricesFile        = "prices.json"
	fetchedPricesFile = "prices-fetched.json"
	maxPricesSize     = 1 << 20
)

// PricesHash changes when any price may have, and is cheaper than reading them.
func (f Folder) PricesHash() uint64 {
	user, userErr := f.pricesText(PricesFile)
	fetched, fetchedErr := f.pricesText(fetchedPricesFile)
	return spend.Hash(prices.Table, user, fetched, fmt.Append(nil, userErr, fetchedErr))
}

// Prices reads every price table. With an error it still returns those that could be read.
func (f Folder) Prices() (spend.Prices, error) {
	builtIn, err := spend.ParseTable(prices.Table)
	user, userErr := f.priceTable(PricesFile)
	fetched, fetchedErr := f.priceTable(fetchedPricesFile)
	if fetchedErr != nil {
		fetchedErr = fmt.Errorf("%w; `brimline prices update` replaces it", fetchedErr)
	}
	return spend.Prices{User: user, BuiltIn: builtIn, Fetched: fetched}, errors.Join(err, userErr, fetchedErr)
}

// SaveFetchedPrices replaces the prices that were downloaded.
func (f Folder) SaveFetchedPrices(table spend.Table) error {
	return document[spend.Table]{folder: f, name: fetchedPricesFile, version: spend.TableVersion}.save(table)
}

func (f Folder) priceTable(name string) (spend.Table, error) {
	data, err := f.pricesText(name)
	if err != nil {
		return spend.Table{}, err
	}
	table, err := spend.ParseTable(data)
	if err != nil {
		return spend.Table{}, fmt.Errorf("%s: %w", f.Path(name), err)
	}
	return table, nil
}

func (f Folder) pricesText(name string) ([]byte, error) {
	data, err := f.readFile(name, maxPricesSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

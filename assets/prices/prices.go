// Package prices embeds the API price table. docs/spend.md gives its format and sources.
package prices

import _ "embed" // for the table

// Table is the text of the built-in price file.
//
//go:embed prices.json
var Table []byte

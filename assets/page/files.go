// Package page holds the dashboard's templates, styles and script.
package page

import "embed"

// Files has the templates in templates/, and what is served as it is in static/.
//
//go:embed templates static
var Files embed.FS

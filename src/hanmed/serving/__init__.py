"""`hanmed serve`: the HTTP interface and the review page. This needs the `serve` extra."""

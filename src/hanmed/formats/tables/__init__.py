"""Tables in and out: Excel, CSV and Parquet."""

"""The generated demo shop, and public data sets to download."""

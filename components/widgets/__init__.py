"""Controls and small pieces of page that several views share."""

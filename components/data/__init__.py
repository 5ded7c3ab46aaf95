"""The Data view: stored data sets, and new ones from files or downloads."""

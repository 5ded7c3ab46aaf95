"""The safe writers of files outside the store."""

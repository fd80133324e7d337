"""The file that marks a folder as a store, and the version of the layout that it records."""

MARKER = "digitflow-store.json"
FORMAT = 1

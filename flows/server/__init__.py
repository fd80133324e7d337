"""Finding, starting and connecting to a Prefect server."""

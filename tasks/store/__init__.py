"""The artifact store: how a stage is keyed, and where its results are kept."""

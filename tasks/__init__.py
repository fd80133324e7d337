"""The stages of the pipeline, and the artifact store that they share."""

"""Prediction on new pictures and files, outside the pipeline."""

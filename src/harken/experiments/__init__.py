"""Evaluation on people or times that a model has not seen."""

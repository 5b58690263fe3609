"""The bat and arithmetic optimizers, for any function and as Optuna samplers."""

"""The verbs of the command line, in Python.

Wherever a recording is wanted, a path, a pandas or Polars frame or an array will do; wherever a
data set is wanted, a folder or the name of a public set; and for a model, a path or the name of a
bundled one. Further keywords are the reader's options: see `ReadOptions`.
"""

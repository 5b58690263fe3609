"""Public data sets, folders of labelled recordings, and a simulated recording."""

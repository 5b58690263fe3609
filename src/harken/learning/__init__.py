"""Estimators and decoders that know no kind of sensor."""

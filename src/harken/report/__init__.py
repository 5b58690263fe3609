"""Results as HTML pages and terminal tables."""

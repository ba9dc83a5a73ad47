"""From uploaded bytes to text and tables, for corpora and traces alike."""

"""Train a fast student on text that a slow teacher has labelled."""

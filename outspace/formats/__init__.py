"""Readers and writers, one format a file."""

from outspace.formats.corpus import FORMATS, Corpus, read

__all__ = ["FORMATS", "Corpus", "read"]

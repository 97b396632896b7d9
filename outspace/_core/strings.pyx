"""Loops over characters that know of no model."""
include "strings.d/conllu.pyx"
include "strings.d/patterns.pyx"

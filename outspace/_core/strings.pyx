"""Loops over characters that know of no model."""
include "strings.d/conllu.pyx"

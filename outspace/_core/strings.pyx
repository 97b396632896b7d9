"""Loops over characters and labels that know of no model."""
include "strings.d/conllu.pyx"
include "strings.d/rows.pyx"

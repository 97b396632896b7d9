"""The kinds of teacher, and the labelling of a text by one."""

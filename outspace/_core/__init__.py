"""The compiled loops. Integers and arrays in, arrays out."""

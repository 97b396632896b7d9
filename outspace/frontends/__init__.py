"""What the public classes share: they convert the user's data, and leave the rest to others."""

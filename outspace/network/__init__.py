"""The taught network: its integer form, and how it is trained."""

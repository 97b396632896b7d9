"""The neural network: its layers, its training, and its integer form."""

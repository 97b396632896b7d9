"""Train a model from labelled inputs. `task.train` is the entry point."""

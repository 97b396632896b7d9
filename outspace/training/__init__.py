"""From labelled inputs to a Predictor."""

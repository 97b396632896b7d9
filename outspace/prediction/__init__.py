"""Apply a trained model to inputs. Every prediction goes through `Predictor.run`."""

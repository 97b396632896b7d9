"""The space and the cost of a user's own problem, written slowly and obviously."""

from dataclasses import dataclass


@dataclass
class Space:
    """A state is an output with the decisions that were forced on the way to it."""

    kind: str  # "lds" or "flipbit"
    problem: object
    x: object
    classifier: object  # from a feature's name to its weight, as is `cost`
    cost: object

    def score(self, weight, made, choice):
        return sum(map(weight, self.problem.features(self.x, made, choice)))

    def complete(self, made, forced):
        """Take each forced decision that is legal, and the classifier's elsewhere."""
        while legal := sorted(self.problem.choices(self.x, made)):
            own = max(legal, key=lambda choice: self.score(self.classifier, made, choice))
            made += (forced[len(made)] if forced.get(len(made)) in legal else own,)
        return made

    def root(self):
        return self.complete((), {}), {}

    def successors(self, output, forced):
        kept = forced if self.kind == "lds" else dict(enumerate(output))
        return {
            (site, choice): (self.complete((*output[:site], choice), kept), forced | {site: choice})
            for site in range(len(output))
            for choice in self.problem.choices(self.x, output[:site])
            if choice != output[site]
        }

    def total(self, output):
        own = sum(map(self.cost, self.problem.output_features(self.x, output)))
        return -own - sum(self.score(self.cost, output[:at], x) for at, x in enumerate(output))

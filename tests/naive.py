"""A memory written as plainly as possible, to check the fast one against. It shares no code with it."""

import numpy as np


def step(rule, counter, vote):
    match rule.name:
        case "Exact" | "Leaky":
            return counter + vote
        case "Wrapping":
            half = 2 ** (rule.bits - 1)
            return (counter + vote + half) % (2 * half) - half
        case "Clamped":
            return max(-rule.limit, min(rule.limit, counter + vote))
        case "Geometric":
            return vote * rule.increment + rule.ratio * counter
        case "Sarsa":
            return counter + rule.step * (vote * rule.target - counter)
    # A rule with no second opinion here still has its compiled loops checked against its own plain Python.
    return rule.update(counter, vote, rule.constants)


class NaiveMemory:
    def __init__(self, addresses, data_bits, rule, radius=None, nearest=None):
        self.addresses, self.rule, self.radius, self.nearest = np.array(addresses), rule, radius, nearest
        self.counters = [[0] * data_bits for _ in addresses]
        self.written = set()

    def distances(self, cue):
        return (self.addresses != cue).sum(axis=1).tolist()

    def activated(self, cue):
        distances = self.distances(cue)
        radius = self.radius if self.nearest is None else sorted(distances)[self.nearest - 1]
        return [row for row, distance in enumerate(distances) if distance <= radius]

    def write(self, address, data):
        if self.rule.name == "Leaky":
            self.counters = [[value * 2 ** (-1 / self.rule.half_life) for value in row] for row in self.counters]
        rows = self.activated(address)
        for row in rows:
            pairs = zip(self.counters[row], data, strict=True)
            self.counters[row] = [step(self.rule, value, 1 if bit else -1) for value, bit in pairs]
        self.written.update(rows)
        return len(rows)

    def sums(self, cue):
        rows = self.activated(cue)
        return [sum(self.counters[row][bit] for row in rows) for bit in range(len(self.counters[0]))]

    def reached(self, cue):
        return len(self.written.intersection(self.activated(cue)))

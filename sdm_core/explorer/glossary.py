"""The project's vocabulary, for the app and for the lesson."""

GLOSSARY = """\
| Word | Meaning |
|---|---|
| SDM | Sparse Distributed Memory, Pentti Kanerva's model of recall by similarity. |
| word (N bits) | A pattern of bits. It can be an address or data. |
| distance (d) | The number of bits in which two words differ: Hamming distance. |
| location, row (M) | A fixed *hard address*, with one counter for each data bit. |
| radius (r) | A row is *activated* if its address is at most this far away. |
| vote (v) | What a write gives a counter: +1 for a 1, or −1 for a 0. |
| cue | The address that a read starts from. |
| empty read | A read that reaches no written row. It recalls nothing. |
| load (T) | The number of stored words. |
| recall distance | How far off cues may be for half of them to reach their word within ten reads. |
| counter rule | How a counter takes votes. *Exact* counts on, *Wrapping* overflows, and *Clamped* stops at a limit. |
| Geometric, SARSA | Rules that level off. A vote keeps a ratio q of the counter, or moves it a step α to a target g. |
| Leaky | A rule under which every row fades to half in h writes. |
| prior, posterior | How likely each answer is before the evidence, and after it. |
| likelihood | How well an answer explains the evidence. |
| exemplar (K) | A sample from the prior. *Importance sampling* averages exemplars, weighted by their likelihood. |
"""

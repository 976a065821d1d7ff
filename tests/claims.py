"""What a default or a preset is there to show has to show on most seeds, and not just on a lucky one."""

SEEDS, ENOUGH = 20, 16
DEFAULT = "the default"


def cases(claims):
    """(experiment, label, claim) from {experiment: {label: claim}}. Every preset and the default need a claim."""
    for experiment, by_label in claims.items():
        assert set(by_label) == {DEFAULT, *getattr(experiment, "PRESETS", ())}, experiment.__name__
        for label, claim in by_label.items():
            yield experiment, label, claim


def name_of_case(value):
    return value if isinstance(value, str) else getattr(value, "__name__", "").rpartition(".")[2].strip("<>")


def assert_shows(experiment, label, claim):
    """``claim(result, usual)`` gets the preset's result, and a function that gives the default's on the same seed."""
    has_seed, shown = "seed" in experiment.Settings.model_fields, 0
    for seed in range(SEEDS if has_seed else 1):
        start = experiment.Settings(seed=seed) if has_seed else experiment.Settings()
        settings = start if label == DEFAULT else start.changed(**experiment.PRESETS[label])
        shown += bool(claim(experiment.run(settings), lambda start=start: experiment.run(start)))
    assert shown >= (ENOUGH if has_seed else 1), f"it shows on only {shown} seeds"

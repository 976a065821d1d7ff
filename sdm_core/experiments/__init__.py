"""Experiments. Each module has ``Settings`` and ``run(settings)``, whose result has a ``summary`` and a ``table()``."""

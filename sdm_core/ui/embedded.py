"""A view inside another page, such as a slide: its figure, its main control and its sentence, and nothing else."""

from collections.abc import Collection

from streamlit.delta_generator import DeltaGenerator

from sdm_core.explorer.catalogue import R, S, View
from sdm_core.figures.gallery import Figure
from sdm_core.ui import components
from sdm_core.ui.channel import Channel
from sdm_core.ui.outline import here
from sdm_core.ui.screen import Line, Screen


class EmbeddedScreen(Screen[S, R]):
    """The page's script runs as ever. What it draws first is shown, and the rest is skipped or hidden.

    If the view has a sweep, that is the figure, and the swept setting is the control.
    """

    def __init__(self, channel: Channel, view: View[S, R], above: DeltaGenerator) -> None:
        super().__init__(channel, view, above)
        with here.container(key="embedded"):
            self._figure, self._control, self._sentence = (
                here.container(key=f"embedded {part}") for part in ("figure", "control", "sentence")
            )
        self.sweep_place = self._figure
        if self.comparisons.sweep:
            super().controls(self.comparisons.sweep.along.setting, where=self._control)
        elif self.comparisons.pins:
            self.pins_place = self._figure.container(key="embedded pins")
        components.mount("embed", "embed", {}, "embed.css")

    def controls(self, *paths: str, where: DeltaGenerator | None = None) -> None:
        if paths and not self._drawn:
            super().controls(paths[0], where=self._control)

    def more(self, *hidden: str, idle: Collection[str] = ()) -> None:
        pass

    def fold(self, title: str, where: DeltaGenerator | None = None) -> None:
        return None

    def buttons(self, key: str, *buttons: str, caption: str = "", where: DeltaGenerator | None = None) -> None:
        pass

    def show(self, *figures: Figure, where: DeltaGenerator | None = None) -> None:
        if not self.figures and not self.comparisons.sweep:
            super().show(*figures, where=self._figure)

    def say(self, *lines: Line, where: DeltaGenerator | None = None) -> None:
        if not self.comparisons.sweep or any(level == "problem" for level, _ in lines):
            super().say(*lines, where=self._sentence)

    def say_of_sweep(self, *lines: Line) -> None:
        with self._sentence:
            components.notes("sweep summary", *lines)

"""The panels for lessons, of which one may be open above the view."""

from sdm_core.errors import InputError
from sdm_core.ui import class_panel, components, lesson_editor, student_panels
from sdm_core.ui.channel import Channel
from sdm_core.ui.components import button, row
from sdm_core.ui.network import student_urls

TEACHING = {"write": "My lesson", "class": "The class's answers"}
_ROOM_LINK = '<a href="room" target="_blank">Show students the address</a>'
PANELS = {
    "lessons": student_panels.lessons,
    "hand in": student_panels.handing_in,
    "write": lesson_editor.panel,
    "class": class_panel.panel,
}


def draw(channel: Channel) -> None:
    """The open one. What it refuses is said in it, and not under the view's picture."""
    tab = channel.tab
    assert tab.panel
    if tab.panel in TEACHING:
        tab.handlers["teaching"] = lambda panel: setattr(tab, "panel", panel if panel in TEACHING else None)
        room = _ROOM_LINK if student_urls() else ""
        tabs = row(button("teaching", label, name, pressed=name == tab.panel) for name, label in TEACHING.items())
        components.markup(
            "teaching", f'<nav class="sdm-next sdm-reveal">{tabs}{row([room, button("teach", "Close")])}</nav>'
        )
    try:
        PANELS[tab.panel](channel)
    except InputError as refusal:
        components.notes("panel refusal", ("problem", str(refusal)))

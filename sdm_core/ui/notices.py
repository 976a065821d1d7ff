"""What the app says above a view: a question to settle, what just happened, and the state of the browser's storage."""

from html import escape

from sdm_core.explorer.session import Question
from sdm_core.ui import components
from sdm_core.ui.components import button, row
from sdm_core.ui.tab import EarlierWork, Tab

_STORAGE_PROBLEMS = {
    "full": "This browser's storage is full, so your latest work is not being kept.",
    "blocked": "This browser blocks storage, so your work is not being kept.",
}
_FORGET = (
    "This erases all work that this browser keeps, in other open tabs too, and cannot be undone. "
    "Files that you saved are not touched."
)


def draw(tab: Tab) -> None:
    """Whichever of them apply."""
    session = tab.session
    if tab.storage_problem:
        advice = "Before you leave, use “Share and save” to save it as a file."
        components.notes("storage", ("problem", f"{_STORAGE_PROBLEMS[tab.storage_problem]} {advice}"))
    if session.notice:
        components.notes("notice", session.notice, reveal=session.notice.level == "problem")
    if session.question:
        tab.handlers["yes"] = lambda _: tab.session.answer(True)
        tab.handlers["no"] = lambda _: tab.session.answer(False)
        answers = [button("no", "Keep my work", primary=True), button("yes", session.question.yes)]
        components.markup("question", _bar(session.question.text, answers, "problem sdm-reveal", "alertdialog"))
    elif tab.earlier and not (session.is_edited or tab.declined_earlier or tab.panel):
        _offer(tab)


def _offer(tab: Tab) -> None:
    def show_all(_: object) -> None:
        tab.panel = "share"

    def decline(_: object) -> None:
        tab.declined_earlier = True

    tab.handlers |= {"all earlier": show_all, "not now": decline}
    choices = [continue_button(tab.earlier[0], primary=True)]
    if len(tab.earlier) > 1:
        choices.append(button("all earlier", f"{len(tab.earlier) - 1} more…"))
    choices += [button("not now", "Not now"), forget_button(tab)]
    components.markup("offer", _bar(f"Your earlier work: {describe(tab.earlier[0])}", choices, "note", "status"))


def describe(work: EarlierWork) -> str:
    """Which pages it is on, and when it was last used."""
    return f"{work['summary']} ({work['when']})"


def continue_button(work: EarlierWork, primary: bool = False) -> str:
    """The browser handles it: this tab's work stays stored, and the other takes its place."""
    return button("continue", "Continue", value=work["id"], primary=primary)


def forget_button(tab: Tab) -> str:
    """The button that clears a shared computer, after a question."""

    def forget() -> None:
        tab.forgetting = True

    def ask(_: object) -> None:
        tab.session.question = Question(_FORGET, forget, yes="Erase it all")

    tab.handlers["forget"] = ask
    return button("forget", "Forget my work")


def _bar(text: str, buttons: list[str], classes: str, role: str) -> str:
    return f'<div class="sdm-note sdm-bar {classes}" role="{role}"><span>{escape(text)}</span>{row(buttons)}</div>'

"""What the app says above a view: a question to settle, what just happened, and the state of the browser's storage."""

from functools import partial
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
    "Saved files stay, and so do the addresses in the browser's own history."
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
    elif tab.earlier and tab.offered and tab.panel != "share":
        _offer(tab)


def _offer(tab: Tab) -> None:
    def offer(count: int, _: object) -> None:
        tab.offered = count

    tab.handlers |= {"all earlier": partial(offer, len(tab.earlier)), "not now": partial(offer, 0)}
    if sheet := tab.session.course.sheet:  # answers to the lesson on the screen come first
        tab.earlier.sort(key=lambda work: f"to “{sheet.lesson.name}”" not in work["summary"])
    newest, *older = tab.earlier
    choices = [_continue_button(newest, primary=True)]
    if older and tab.offered == 1:
        choices.append(button("all earlier", f"{len(older)} more…"))
    choices += [button("not now", "Not now"), forget_button(tab)]
    bar = _bar(f"Your earlier work: {_describe(newest)}", choices, "note", "status")
    components.markup("offer", bar + earlier_list(tab.earlier[1 : tab.offered]))


def earlier_list(earlier: list[EarlierWork]) -> str:
    """The markup of stored work, each with its button."""
    items = "".join(f"<li>{row([_continue_button(work)])}{escape(_describe(work))}</li>" for work in earlier)
    return f'<ul class="sdm-earlier" aria-label="Earlier work">{items}</ul>' if items else ""


def _describe(work: EarlierWork) -> str:
    return f"{work['summary']} · {work['when']}"


def _continue_button(work: EarlierWork, primary: bool = False) -> str:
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

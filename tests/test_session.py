"""Nothing that a visitor makes is lost: the session's promises, without a browser."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from sdm_core import InputError, rules
from sdm_core._engine.streams import Stream
from sdm_core.datasets.mammals import ANIMALS
from sdm_core.experiments import letter_cue, machine, people, pictures
from sdm_core.experiments._shared import pattern_set
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.explorer import history, links, saved_work
from sdm_core.explorer.catalogue import PAGE_OF, PAGES, VIEWS, default, shared_by, view_name
from sdm_core.explorer.lessons import playing
from sdm_core.explorer.lessons.first import LESSON, TASKS
from sdm_core.explorer.mirror import Mirror
from sdm_core.explorer.page_work import untouched
from sdm_core.explorer.session import Session
from sdm_core.model import hints_of
from sdm_core.ui.tab import refusal_of

SAMPLES = Path(__file__).parent / "samples"
RATINGS = ((("cow", "rhino"), "horse", 0.9), (("seal",), "all", 0.2))


def patterns(count, side=16, seed=0):
    return PatternSet.of(Stream(seed, "own").words(count, side * side), shape=(side, side))


def reloaded(session):
    return Session.from_entries(json.loads(json.dumps(session.entries())))


def all_views(session):
    return {name: session.get(name) for name in VIEWS}


def own_views(session):
    return {name: default(name) for name in VIEWS} | {view_name(each): each for each in session.own.all_settings()}


def made_in(views):
    """What the visitor has drawn, typed or imported, worked out apart from `material`."""
    made = set()
    for name, settings in views.items():
        page, fields = PAGE_OF[name].path, dict(settings)
        if own := fields.get("own"):
            made |= {(page, bytes(bits)) for bits in own.bits}
        made |= {(page, rating) for rating in fields.get("ratings", ())}
        made |= (
            {(page, step) for step in fields.get("writes", ()) if step.kind == "patterns"}
            if page == "memory"
            else set()
        )
        made |= {
            (page, fields[text])
            for text in ("text", "canvas")
            if fields.get(text) not in (None, getattr(default(name), text, None))
        }
    return made


class Visitor(RuleBasedStateMachine):
    """Any sequence of actions. Beside the session stands a plain model: whole copies of each page, in a list."""

    views = st.sampled_from(sorted(VIEWS) + 3 * ["machine", "pictures", "sequence", "letter_cue", "letters", "people"])

    def __init__(self):
        super().__init__()
        self.session, self.mirror, self.browser, self.confirmed = Session(), Mirror(), {}, 0
        self.earlier = {}  # by (in the lesson, page): its views before each step

    def act(self, action, agree):
        """Do something that is not meant to discard anything."""
        session = self.session
        was_in_lesson, own, before = session.in_lesson, own_views(session), all_views(session)
        steps = self.steps()
        if refusal_of(lambda _: action(), None) or session.question:
            assert all_views(session) == before, "a refusal or a question changes nothing"
            session.answer(agree)
        else:
            assert (
                made_in(before | own) | made_in(before)
                <= made_in(all_views(session)) | made_in(own_views(session)) | self.in_copy()
            )
        if was_in_lesson and session.in_lesson:
            assert own_views(session) == own
        start = before if session.in_lesson == was_in_lesson else own
        for key, latest in self.steps().items():
            if latest is not steps.get(key):
                self.earlier.setdefault(key, []).append({view.name: start[view.name] for view in key[1].views})
        for page in PAGES:
            if self.steps().get((session.in_lesson, page)) is steps.get((session.in_lesson, page)):
                assert all(self.same(session.get(view.name), start[view.name]) for view in page.views), (
                    "no step to undo"
                )

    def in_copy(self):
        return made_in({view_name(each): each for each in self.session.copy.all_settings()})

    def steps(self):
        works = {False: self.session.own, True: self.session.copy}
        return {
            (key, page): each.undo[-1]
            for key, work in works.items()
            for page, each in work.histories.items()
            if each.undo
        }

    @staticmethod
    def same(first, second):
        return first.model_dump(exclude=first.viewing) == second.model_dump(exclude=first.viewing)

    def change(self, view, make, agree):
        self.act(lambda: self.session.change(make(self.session.get(view))), agree)

    @rule(view=views, data=st.data(), agree=st.booleans())
    def move_a_slider(self, view, data, agree):
        sliders = {
            name: span for name, field in VIEWS[view].settings.model_fields.items() if (span := hints_of(field).span)
        }
        name = data.draw(st.sampled_from(sorted(sliders)))
        value = sliders[name][0] + data.draw(st.sampled_from([0, 1, 5, 30]))
        self.change(view, lambda now: now.changed(**{name: value}), agree)

    @rule(
        where=st.sampled_from(["machine", "pictures", "letter_cue", "letters"]),
        side=st.sampled_from([2, 8, 16]),
        seed=st.integers(0, 3),
        agree=st.booleans(),
    )
    def bring_patterns(self, where, side, seed, agree):
        method = {"machine": "after_patterns", "pictures": "with_imported"}.get(where, "with_own")
        self.change(where, lambda now: getattr(now, method)(patterns(6, side, seed)), agree)

    @rule(what=st.sampled_from(["text", "ratings", "rated", "drawing", "write", "rules"]), agree=st.booleans())
    def make_something(self, what, agree):
        view, make = {
            "text": ("letter_errors", lambda now: now.changed(text='My own {"#":"text"} ' * 40)),
            "ratings": ("people", lambda now: now.changed(ratings=RATINGS)),
            "rated": ("induction", lambda now: now.changed(arguments="rated")),
            "drawing": ("pictures", lambda now: now.changed(canvas="1" * now.width)),
            "write": ("machine", lambda now: now.after_write()),
            "rules": ("history", lambda now: now.changed(rules=now.rules[1:])),
        }[what]
        self.change(view, make, agree)

    @rule(
        preset=st.sampled_from(
            [
                ("letter_cue", {"exemplars": 10}),
                ("letter_cue", {"locations": 256}),
                ("machine", {"writes": ()}),
                ("damage", {"deleted": 0.99}),
            ]
        ),
        agree=st.booleans(),
    )
    def try_a_preset(self, preset, agree):
        self.act(lambda: self.session.try_preset(*preset), agree)

    @rule(view=views, agree=st.booleans())
    def reset(self, view, agree):
        self.act(lambda: self.session.reset(view), agree)
        assert not agree or self.session.get(view) == default(view)

    @rule(
        link=st.sampled_from([*(task.start for task in TASKS), letter_cue.Settings().with_own(patterns(3, 4))]),
        agree=st.booleans(),
    )
    def open_a_link(self, link, agree):
        self.act(lambda: self.session.open([links.open_link(links.link(link))], view_name(link), "It"), agree)
        assert not agree or self.session.get(view_name(link)) == link

    @rule(view=views)
    def pin(self, view):
        session = self.session
        self.act(lambda: session.compare(view, session.comparisons(view).with_pin(session.get(view))), agree=False)
        assert session.comparisons(view).has_pinned(session.get(view)) or len(session.comparisons(view).pins) == 3

    @precondition(lambda self: self.session.course.sheet)
    @rule()
    def toggle_the_lesson(self):
        own = own_views(self.session)
        playing.toggle(self.session)
        assert own_views(self.session) == own
        assert self.session.in_lesson or all_views(self.session) == own

    @rule(task=st.integers(0, len(TASKS) - 1), agree=st.booleans())
    def start_a_task(self, task, agree):
        self.session.in_lesson = True
        self.act(lambda: playing.open_lesson(self.session, LESSON, task), agree)
        assert not agree or self.session.get(view_name(TASKS[task].start)) == TASKS[task].start

    @precondition(
        lambda self: any(steps for (in_lesson, _), steps in self.earlier.items() if in_lesson == self.session.in_lesson)
    )
    @rule(data=st.data(), redo=st.booleans())
    def undo(self, data, redo):
        session = self.session
        page = data.draw(st.sampled_from([page for page in PAGES if self.earlier.get((session.in_lesson, page))]))
        before, steps = all_views(session), self.earlier[session.in_lesson, page]
        session.undo(page)
        assert all(self.same(session.get(name), settings) for name, settings in steps[-1].items())
        if redo:
            session.redo(page)
            assert all_views(session) == before
        else:
            steps.pop()

    @rule(arrives=st.booleans())
    def answer_the_browser(self, arrives):
        changes = self.mirror.changes(self.session.entries(), self.confirmed)
        if arrives:
            self.browser = {name: text for name, text in (self.browser | changes).items() if text is not None}
            self.confirmed = self.mirror.version

    @rule()
    def reload(self):
        self.answer_the_browser(arrives=True)
        before = all_views(self.session), own_views(self.session), self.session.work.all_comparisons()
        self.session, self.mirror, self.confirmed = Session.from_entries(self.browser), Mirror(), 0
        self.mirror.start_from(self.browser)
        assert (all_views(self.session), own_views(self.session), self.session.work.all_comparisons()) == before

    @rule()
    def save_and_open_elsewhere(self):
        saved, other = saved_work.loads(self.session.saved().encode()), Session()
        other.open(list(saved.views.values()), saved.shown, "It", comparisons=saved.comparisons)
        assert other.own.all_comparisons() == self.session.own.all_comparisons()
        assert all_views(other) == own_views(self.session)

    @invariant()
    def the_views_of_a_page_agree(self):
        for page in PAGES:
            for name in page.shared:
                holders = [view.name for view in page.views if name in shared_by(view.name)]
                assert len({getattr(self.session.get(view), name) for view in holders}) == 1


TestAnySequence = Visitor.TestCase
TestAnySequence.settings = hypothesis_settings(max_examples=60, stateful_step_count=40, derandomize=True, deadline=None)


@pytest.mark.parametrize("view", VIEWS)
def test_views_that_share_a_setting_have_one_default_for_it(view):
    assert untouched(PAGE_OF[view]).settings(view) == default(view)


def test_an_import_is_stored_once_and_any_step_can_be_undone_after_a_reload(monkeypatch):
    monkeypatch.setattr(history, "MOST_BYTES", 1000)
    session, page = Session(), PAGE_OF["machine"]
    for seed in 0, 1:
        session.change(session.get("machine").after_patterns(patterns(2000, 28, seed)))
    for radius in range(300, 330):
        session.change(session.get("machine").changed(radius=radius))
    assert len(session.own.histories[page].undo) > 1
    assert sum(map(len, session.entries().values())) < 1.2 * 2 * len(patterns(2000, 28).packed)
    full = session.get("machine")
    session.change(full.changed(writes=(), step=0), agreed=["writes"])
    session = reloaded(session)
    session.undo(page)
    assert session.get("machine") == full


def test_what_only_dropped_steps_held_leaves_the_browser():
    session, mirror = Session(), Mirror()
    session.change(pictures.Settings().with_imported(patterns(100)))
    stored = mirror.changes(session.entries(), 0)
    session.change(session.get("pictures").without_own(), agreed=["own"])
    for seed in range(1, history.MOST_STEPS + 1):
        session.change(session.get("pictures").changed(seed=seed))
    stored |= mirror.changes(session.entries(), 1)
    assert not any(patterns(100).packed in (text or "") for text in stored.values())


def test_whatever_a_page_may_hold_can_be_saved_and_opened():
    """The writes are at their limit, and the other pages as large as their settings allow."""
    awkward = "\x01" * pattern_set.MAX_LABEL  # six bytes a character in JSON
    largest = PatternSet.of(np.ones((2000, 1000)), [awkward] * 2000, weights=np.full(2000, 1 / 3e14))
    session, writes = Session(), machine.Settings().after_patterns(largest)
    session.change(writes.changed(writes=writes.writes * (saved_work.MAX_PAGE_BYTES // len(writes.model_dump_json()))))
    with pytest.raises(InputError, match=r"Nothing was changed.* at most 32\.0 MB a page"):
        session.change(session.get("machine").after_patterns(largest))
    session.change(pictures.Settings().with_imported(largest))
    session.change(letter_cue.Settings(text="\x01" * 200_000, edits="\x01" * 5000).with_own(largest))
    session.change(people.Settings(ratings=[(("elephant",) * 30, ANIMALS[2], -1 / 3e14)] * 2000))
    assert saved_work.loads(session.saved().encode()).views == {
        view_name(each): each for each in session.own.all_settings()
    }


def test_a_rule_keeps_its_tuning_while_it_is_off():
    session, tuned = Session(), rules.Sarsa(step=0.3)
    session.change(session.get("history").with_rule_tuned(tuned))
    session.change(session.get("history").changed(rules=(rules.Exact(),)))
    session = reloaded(session)
    assert session.page_work(PAGE_OF["history"]).known_rules("overwrite")["Sarsa"] == tuned
    session.reset("rehearsal")
    session.change(session.get("history").changed(rules=(rules.Exact(),)))
    assert session.page_work(PAGE_OF["history"]).known_rules("history")["Sarsa"] == rules.Sarsa(step=0.1)


def test_a_preset_changes_only_what_it_names_and_the_next_gives_that_back():
    session, cue = Session(), "10101010101010"
    session.change(session.get("letter_cue").changed(cue=cue, exemplars=77))
    session.try_preset("letter_cue", {"locations": 256})
    assert (session.get("letter_cue").cue, session.get("letter_cue").exemplars) == (cue, 77)
    assert not session.notice
    session.try_preset("letter_cue", {"cue": "1" * 14})
    assert session.notice.text.startswith("This preset changed your cue.")
    session = reloaded(session)
    session.try_preset("letter_cue", {"exemplars": 10})
    assert session.get("letter_cue") == letter_cue.Settings(cue=cue, exemplars=10)


def test_a_drag_is_one_step_and_each_typed_value_another():
    session = Session()
    for radius, gesture in (4, None), (5, None), (6, "drag"), (7, "drag"), (8, "next drag"):
        session.change(session.get("machine").changed(radius=radius), gesture=gesture)
    seen = []
    for _ in range(4):
        session.undo(PAGE_OF["machine"])
        seen.append(session.get("machine").radius)
    assert seen == [7, 5, 4, 3]


def test_examples_replace_each_other_unasked_but_not_the_visitors_writes():
    session = Session()
    for make in machine.EXAMPLES.values():
        session.change(make())
        assert not session.question
    session.change(session.get("machine").after_write())
    session.change(machine.Settings(), "The example")
    assert session.question.text.startswith("The example would remove 1 write of yours.")


def test_a_file_whose_views_disagree_opens_whole():
    """Release 0.1.0 saved such files. Own material wins, and Undo reaches every view as it was saved."""
    saved, session = saved_work.loads((SAMPLES / "v1/work.json").read_bytes()), Session()
    session.open(list(saved.views.values()), saved.shown, "It")
    assert made_in(all_views(session)) == made_in(saved.views)
    for page in PAGES:
        states = [session.page_work(page)]
        while page in session.own.histories and session.own.histories[page].undo:
            session.undo(page)
            states.append(session.page_work(page))
        for view in page.views:
            assert view.name not in saved.views or saved.views[view.name] in [
                state.settings(view.name) for state in states
            ]


def test_the_sample_of_what_a_browser_keeps_opens_whole():
    session = Session.from_entries(json.loads((SAMPLES / "v1/browser.json").read_text("utf-8")))
    assert (session.in_lesson, session.course.sheet.at) == (True, 1)
    playing.toggle(session)
    assert session.get("damage").own == patterns(3)
    session.undo(PAGE_OF["damage"])
    assert session.get("damage").own is None


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda entries: entries | {"place": '{"version": 2}'}, "version 2"),
        (lambda entries: {name: text for name, text in entries.items() if "piece" not in name}, "missing"),
    ],
)
def test_stored_work_that_cannot_be_read_is_refused(spoil, message):
    session = Session()
    session.change(machine.Settings().after_write())
    with pytest.raises(InputError, match=message):
        Session.from_entries(spoil(session.entries()))


def test_a_default_that_another_view_held_down_comes_back():
    session = Session()
    session.try_preset("geometry", {"address_bits": 10, "radius": 2})
    assert session.get("overlap").distance == 10
    session.reset("geometry")
    assert session.get("overlap") == default("overlap")

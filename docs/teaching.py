"""Write docs/teaching.md from the lesson's tasks. Run it with ``make lesson``."""

from pathlib import Path

from sdm_core.explorer.catalogue import PAGE_OF, VIEWS, view_name
from sdm_core.explorer.glossary import GLOSSARY
from sdm_core.explorer.lessons.first import TASKS
from sdm_core.explorer.links import link

INTRODUCTION = f"""\
# A 90-minute lesson

Ten tasks for class and two for homework. Students need to know what a bit is, and tasks 10 and 11 go better if they
have met Bayes' rule. For each task, have them **predict** first, then **do** it, and only then give the **answer**.

Begin with the app's five-minute introduction, at its bare address. On the other pages, the **Lesson** button
walks through the same tasks, on a copy of a student's work. The links below open each
task on `localhost:8501`; for a [shared server](hosting.md), replace that with its address. For homework, students
hand in **Share and save → Report as HTML**.

{GLOSSARY}
`make lesson` generates this page from `sdm_core/explorer/lessons/`, and its numbers come from running each task.
"""


def markdown() -> str:
    sections, links = [INTRODUCTION], []
    for number, task in enumerate(TASKS, 1):
        view = view_name(task.start)
        sections.append(
            f"## {number}. {task.title}\n\n"
            f"{'Homework' if task.homework else f'{task.minutes} minutes'}. "
            f"[Open {PAGE_OF[view].title}: {VIEWS[view].label}][{number}]\n\n"
            f"- **Predict.** {task.predict}\n- **Do.** {task.do}\n- **Answer.** {task.answer()}\n"
        )
        links.append(f"[{number}]: {link(task.start)}\n")
    return "\n".join([*sections, "".join(links)])


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(markdown(), "utf-8")

"""Write the built-in lessons into docs/teaching.md. Run it with ``make lesson``."""

from pathlib import Path

from sdm_core.explorer.catalogue import PAGE_OF, VIEWS
from sdm_core.explorer.glossary import GLOSSARY
from sdm_core.explorer.lessons.shelf import BUILT_IN
from sdm_core.explorer.links import link

PAGE = Path(__file__).with_suffix(".md")
MARK = "<!-- make lesson writes the rest of this page. -->\n"


def markdown() -> str:
    sections, links = [PAGE.read_text("utf-8").partition(MARK)[0] + MARK], []
    for lesson in BUILT_IN.values():
        sections.append(f"## {lesson.title}\n")
        for number, task in enumerate(lesson.tasks, 1):
            links.append(f"[{len(links) + 1}]: {link(task.start)}\n")
            sections.append(
                f"### {number}. {task.title}\n\n"
                f"{'Homework' if task.homework else f'{task.minutes} minutes'}. "
                f"[Open {PAGE_OF[task.view].title}: {VIEWS[task.view].label}][{len(links)}]\n\n"
                f"- **Predict.** {task.predict}\n- **Do.** {task.do}\n- **Answer.** {task.answer()}\n"
            )
    return "\n".join([*sections, f"## Words\n\n{GLOSSARY}", "".join(links)])


if __name__ == "__main__":
    PAGE.write_text(markdown(), "utf-8")

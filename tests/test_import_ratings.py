"""Importing ratings of arguments."""

import io
from pathlib import Path

import openpyxl
import pytest

from sdm_core import InputError
from sdm_core.files.ratings import TEMPLATE, load_ratings

ANIMALS = ("horse", "cow", "elephant", "rhino", "chimp", "gorilla", "mouse", "squirrel", "dolphin", "seal")
OSHERSON = Path(__file__).parents[2] / "shared" / "data" / "osherson1990_arguments.csv"
ARGUMENTS = [(("cow", "mouse"), "horse", 0.79), (("rhino",), "all", 0.5)]
HEADER = "premise1,premise2,conclusion,strength\n"


@pytest.mark.parametrize(
    "text",
    [
        "kind,premise1,premise2,conclusion,strength\nspecific,cow,mouse,horse,0.79\ngeneral,rhino,,all mammals,.5",
        "Our class\n\nPremise 1;Premise 2;Conclusion;Strength\n Cows ;MICE;Horses;0,79\n;Rhinoceroses;All  Mammals;0,5",
        'premises,conclusion,mean rating\n"cows, and mice",horse,79%\nrhinos,all,50 %\n\nCollected in week 3',
        "strength,conclusion,premises\n0.79,horse,cow;mouse\n0.5,mammals,['rhino']",
    ],
)
def test_forms(text):
    assert load_ratings(text.encode(), ANIMALS) == ARGUMENTS


def test_workbook_with_a_cover_sheet():
    book = openpyxl.Workbook()
    book.active.append(["Ratings"])
    sheet = book.create_sheet()
    for row in (HEADER.split(","), ["cow", "mouse", "horse", 0.79], ["rhino", None, "all mammals", 0.5]):
        sheet.append(row)
    book.save(file := io.BytesIO())
    assert load_ratings(file.getvalue(), ANIMALS) == ARGUMENTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "No header"),
        (TEMPLATE, "No strengths are filled in"),
        (HEADER + "cow,,horse,1\ncow,zebra,horse,1", "Line 3: .*'zebra'"),
        (HEADER + "cow,,birds,1", "Line 2: .*'birds'"),
        (HEADER + "cow,,horse,1\ncow,seal,horse,", "Line 3: the strength is empty"),
        (HEADER + ",,horse,1", "Line 2 has no premise"),
        (HEADER + "cow,,horse,0,79", "Line 2 has more cells"),
        (HEADER + "cow,,horse,79%\nseal,,horse,50", "Line 3.*percent"),
        ("premises,conclusion,rating 1,rating 2\ncow,horse,1,2", "2 strength columns"),
        pytest.param(HEADER + "cow,,horse,1\n" * 2001, "2,000 rows", id="too many"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        load_ratings(text.encode(), ANIMALS)


def test_the_template_loads_once_filled_in():
    arguments = load_ratings(TEMPLATE.replace(",\n", ",7\n").encode(), ANIMALS)
    assert [strength for _, _, strength in arguments] == [7] * 6


@pytest.mark.skipif(not OSHERSON.exists(), reason="the reference data is not here")
def test_osherson():
    conclusions = [conclusion for _, conclusion, _ in load_ratings(OSHERSON, ANIMALS)]
    assert (conclusions.count("horse"), conclusions.count("all")) == (36, 45)

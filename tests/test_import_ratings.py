"""Importing ratings of arguments."""

import io
from itertools import combinations_with_replacement
from pathlib import Path

import openpyxl
import pytest

from sdm_core import InputError
from sdm_core.files.ratings import TEMPLATE, load_ratings, read_ratings

ANIMALS = ("horse", "cow", "elephant", "rhino", "chimp", "gorilla", "mouse", "squirrel", "dolphin", "seal")
OSHERSON = Path(__file__).parents[2] / "shared" / "data" / "osherson1990_arguments.csv"
ARGUMENTS = [(("cow", "mouse"), "horse", 0.79), (("rhino",), "all", 0.5)]
HEADER = "premise1,premise2,conclusion,strength\n"
MANY = "".join(f"{' '.join(five)},,horse,1\n" for five in combinations_with_replacement(ANIMALS, 5))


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


@pytest.mark.parametrize(
    "text",
    [
        "premises,conclusion,rating 1,rating 2,rating 3\ncow mice,horse,7,8,3\nrhino,all,1,2,6",
        "premises,conclusion,strength,student2,student3\ncow mice,horse,7,8,3\nrhino,all,1,2,6",
        "premises,conclusion,student,student,student\ncow mice,horse,7,8,3\nrhino,all,1,2,6",
        "no,premises,conclusion,Ann,Bo,Cy,Mean rating,SD\n1,cow mice,horse,7,8,3,6,2.6\n2,rhino,all,1,2,6,3,2.6",
        "premises,conclusion,Ann's score,Bo,Cy,remark\ncow mice,horse,7,8,3,hard\nrhino,all,1,2,6,",
        "premises;conclusion;ratings;;\ncow mice;horse;7;8;3\nrhino;all;1;2;6",
        "premises,conclusion,Ann,Bo,Cy\ncow mice,horse,7,,5\nrhino,all,NA,2,4",
        "premises,conclusion,rating\ncow mice,horse,7\nrhino,all,1\nmice cow,horse,8\nrhino,all,2\n"
        "cow mice,horse,3\nrhino,all,6",
        "premises,conclusion,rating,student_id\ncow mice,horse,7,1\ncow mice,horse,5,2\nrhino,all,,2\nrhino,all,3,3",
        "name,premises,conclusion,rating\nAnn,cow mice,horse,6\nann,cow mice,horse,8\nBo,cow mice,horse,5\n"
        "Cy,rhino,all,3",
    ],
)
def test_raters_are_averaged_and_counted(text):
    found = read_ratings(text.encode(), ANIMALS)
    assert [argument[:2] for argument in found.arguments] == [argument[:2] for argument in ARGUMENTS]
    assert [strength for _, _, strength in found.arguments] == pytest.approx([6, 3])
    assert found.raters == 3
    assert load_ratings(text.encode(), ANIMALS) == found.arguments


@pytest.mark.parametrize("headings", ["strength,sd,n", "mean rating,std_dev,raters", "Conclusion strength,rank,ms"])
def test_other_numbers_are_not_taken_for_raters(headings):
    found = read_ratings(f"premises,conclusion,{headings}\ncow,horse,0.8,0.1,300".encode(), ANIMALS)
    assert (found.arguments, found.raters) == ([(("cow",), "horse", 0.8)], 1)
    assert found.notes[0].startswith("Ignored 2 columns")


def test_a_large_class_may_have_a_row_for_each_rating():
    rows = "".join(f"{student},{animal},horse,{student % 2}\n" for student in range(300) for animal in ANIMALS)
    found = read_ratings(f"student,premise,conclusion,rating\n{rows}".encode(), ANIMALS)
    assert [strength for _, _, strength in found.arguments] == pytest.approx([0.5] * 10)
    assert found.raters == 300


@pytest.mark.parametrize("third", ["Third premise", "3rd premise", "Premise three", "Premise 3 (optional)", "P3"])
def test_every_column_of_premises_is_used(third):
    text = f"First premise,premise2,{third},number of premises,conclusion,strength\ncow,seal,mice,3,all,1"
    assert load_ratings(text.encode(), ANIMALS) == [(("cow", "seal", "mouse"), "all", 1)]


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
        ("premises,conclusion,Ann,Bo\ncow,horse,1,2\nseal,horse,3,x", "Line 3: the strength is 'x'"),
        ("premises,conclusion,Ann,Bo\ncow,horse,1,2\nseal,horse,,", "Line 3: the strength is empty"),
        ("premises,conclusion,strength\ncow,horse,7,5,6", "give each rater's column a heading"),
        ("premises,conclusion,strength", "No strengths are filled in"),
        ("premises,conclusion,strength\ncow,horse,high", "Line 2: the strength is 'high'"),
        pytest.param(HEADER + "cow " * 31 + ",,horse,1", "more than 30 premises", id="too long"),
        pytest.param(HEADER + MANY, "2,000 different arguments", id="too many"),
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

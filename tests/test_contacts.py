"""All of these people and places are made up."""

import pytest

from unbraid.corpora.contacts import has_contact_details
from unbraid.report.display import WITHHELD, show_marked, show_text

PRIVATE = [
    *("Write to ann@example.org .", "ann @ example . org", "Email : ann...@example.org"),
    *("( 202 ) 555-0143", "202.555.0143", "202 555 0143", "Call 555 - 0143", "+44 20 7946 0958"),
    *("landline 01632 960123 .", "Ann Lee ext. 301", "Ann Lee x50143", "Fax : 12 34 56"),
    *("She lives at 12 Old Mill Road .", "One Acacia Ave. , Leeds", "400 W. 5th St"),
    *("P.O. Box 12", "Springfield , IL 62701", "London SW1A 1AA", "Ann Lee , 43 , Leeds ;"),
]
PUBLIC = [
    *("It ran from 1914 - 1918 .", "They work on Wall Street .", "It has 1,500,323 words ."),
    *("On 4/14/2000 it rose 0.125 .", "The game is @ noon", "She sold 500 horses in 1990 ."),
]


@pytest.mark.parametrize("text", PRIVATE + PUBLIC)
def test_contact_details_are_told_from_other_numbers_and_names(text):
    assert has_contact_details(text) == (text in PRIVATE)


def test_an_example_with_contact_details_is_not_shown():
    with pytest.MonkeyPatch.context() as patch:
        shown = []
        patch.setattr("unbraid.pipeline.export.display", lambda data, **_: shown.append(data))
        show_marked([[(["Call", "555", "-", "0143"], [0]), (["Call", "home"], [0])]])
        show_text("Call   202   555   0143\nCall   home")
    texts = [data["text/plain"] for data in shown]
    assert texts == [f"{WITHHELD} | [Call] home", f"{WITHHELD}\nCall   home"]
    assert "0143" not in str(shown)

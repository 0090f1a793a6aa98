"""A box for a per cent never guesses whether a share was meant."""

import pytest

from rocwidgets.widgets.typed_values import typed_share


@pytest.mark.parametrize(
    ("typed", "share"),
    [("82", 0.82), ("82%", 0.82), ("0.82%", 0.0082), (" 1 % ", 0.01), ("0", 0), ("1.5", 0.015)],
)
def test_a_per_cent_needs_its_sign_only_where_it_could_be_a_share(typed, share):
    assert typed_share(typed) == share


@pytest.mark.parametrize(
    ("typed", "readings"),
    [("0.82", "82% or 0.82%"), ("1", "100% or 1%"), ("1e-3", "0.1% or 0.001%")],
)
def test_a_number_that_could_be_either_is_refused_with_both_spellings(typed, readings):
    with pytest.raises(ValueError, match=f"{typed} could mean {readings}"):
        typed_share(typed)


def test_1_is_a_per_cent_where_all_rows_cannot_be_meant():
    assert typed_share("1", ends=False) == 0.01

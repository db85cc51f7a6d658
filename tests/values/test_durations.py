import pytest

from ekwscraper.durations import parse_duration
from ekwscraper.errors import UserError


@pytest.mark.parametrize(
    ("typed", "minutes"),
    [("30s", 0.5), ("90m", 90), ("26H", 1560), ("1.5d", 2160), (" 2 Weeks", 20160), ("0h", 0)],
)
def test_a_duration_is_a_number_and_a_unit(typed, minutes):
    assert parse_duration(typed, "--max-age").total_seconds() == minutes * 60


@pytest.mark.parametrize("typed", ["7", "", "-1d", "1M", "1 month", "5ms", "1y", "99999w"])
def test_anything_else_is_refused(typed):
    with pytest.raises(UserError, match="--max-age takes a time such as 90m"):
        parse_duration(typed, "--max-age")

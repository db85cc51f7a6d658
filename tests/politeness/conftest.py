import pytest

from tests import ledger
from tests.politeness.stand_in import StandIn


@pytest.fixture
def site(product):
    """Twelve sound pages, and the sources `ledger` (a lookup) and `site` to crawl them with."""
    product.configure("selectors/ledger.yaml", ledger.LOOKUP)
    product.configure("selectors/site.yaml", ledger.SITE)
    with StandIn().serving() as stand_in:
        yield stand_in

import pytest

from mailfilter.model.file import SHIPPED_STARTER
from mailfilter.model.fit import fit
from mailfilter.model.starter import starter_from
from tests.model.mailboxes import shops_mailbox


@pytest.fixture(scope="session")
def starter():
    return starter_from(SHIPPED_STARTER)


@pytest.fixture(scope="session")
def shops():
    return shops_mailbox()


@pytest.fixture(scope="session", params=["first day", "after lessons"])
def any_day(request, starter, shops):
    return fit(shops if request.param == "after lessons" else [], starter)

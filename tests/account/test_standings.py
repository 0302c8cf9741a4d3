from unittest.mock import patch

from mailfilter.account.meaning.policy import Policy
from mailfilter.account.meaning.standings import Standings
from mailfilter.domain.author import Author
from mailfilter.store.senders import Senders
from mailfilter.store.state import open_store


def test_a_relays_past_is_read_once_for_all_who_write_through_it(tmp_path):
    with open_store(tmp_path) as store, patch.object(Senders, "past_mail", return_value=[]) as past_mail:
        standings = Standings(Policy(), store)
        for number in range(3):
            standings.of(Author("form@relay.example", behind=f"writer{number}@far.example"))
    past_mail.assert_called_once_with("form@relay.example")

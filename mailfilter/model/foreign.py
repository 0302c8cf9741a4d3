"""In a language that only spam has used, every word looks like spam. So such wording proves little."""

import numpy as np
from numpy.typing import NDArray

from mailfilter.model import parameters


def share_of_wording(wording_score: float, in_good_mail: NDArray[np.bool_], ham_count: int) -> float:
    """The share that counts of what a message's wording adds to its score.

    `in_good_mail` has an entry for each of its words that any lesson had. The more good mail has come
    without that language, the more its wording may say.
    """
    limit = ham_count / parameters.FOREIGN_WORTH
    if wording_score <= limit:
        return 1.0
    familiar_share = (np.count_nonzero(in_good_mail) + 1) / (len(in_good_mail) + 1)
    share_if_foreign = limit / wording_score
    return float(np.interp(familiar_share, parameters.FAMILIAR_SHARES, (share_if_foreign, 1.0)))

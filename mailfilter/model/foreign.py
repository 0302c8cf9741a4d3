"""In a language that only spam has used, every word looks like spam. So such wording proves little."""

import numpy as np
from numpy.typing import NDArray

from mailfilter.model import parameters as p


def share_of_wording(against: float, in_good_mail: NDArray[np.bool_], ham_count: int) -> float:
    """The share that counts of what a message's wording says `against` it.

    `in_good_mail` has an entry for each of its words that any lesson had. The more good mail has come
    without that language, the more its wording may say.
    """
    most = ham_count / p.FOREIGN_WORTH
    if against <= most:
        return 1.0
    familiar = (np.count_nonzero(in_good_mail) + 1) / (len(in_good_mail) + 1)
    return float(np.interp(familiar, p.FAMILIAR_SHARES, (most / against, 1.0)))

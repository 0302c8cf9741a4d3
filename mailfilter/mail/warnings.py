"""Tell whether a host has called a message phishing, spoofed or malware, or says that its sender is blocked.

No verdict needs to be believed: a forged one only leaves its own message in Junk.
"""

import re

from mailfilter.mail.headers import Fields
from mailfilter.mail.memo import memoized

_MICROSOFT = r"x-forefront-antispam-report|x-microsoft-antispam|x-ms-exchange-organization-antispam-report"
_SYMBOLS = r"x-r?spamd?-(status|report|result|hits|symbols)"
_DANGERS = r"phish|phishing|malware|malicious|virus|infected|spoof|spoofed"

# The whole name of a header, and what its value holds if it warns.
_VERDICTS = (
    # Microsoft: categories of danger, blocked senders, and safety tips, except that for a first contact.
    (_MICROSOFT, r"\bCAT: ?(H?PHSH|HPHISH|INTOS|[BDGU]IMP|SPOOF|MALW|AMP|SAP|FTBP)\b"),
    (_MICROSOFT, r"\b(SFV: ?(BLK|SKB)\b|SFTY: ?9\.(?!25)\d|PCL: ?[4-8]\b)"),
    ("x-ms-exchange-organization-pcl", r"^[4-8]\b"),
    ("authentication-results", r"\bcompauth=fail"),
    # SpamAssassin and rspamd. A symbol that ends in FAIL says that the scanner did not answer.
    (_SYMBOLS, r"(?-i:(?<![A-Z])(PHISH|MALWARE|VIRUS|SPOOF)(?!\w{0,30}(FAIL|EXCLUDED|WHITELISTED)))"),
    (_SYMBOLS, r"\bUSER_IN_BL[AO]CKLIST"),
    ("x-gm-phishy", r"^1"),  # Google
    ("x-ses-virus-verdict", r"^FAIL"),  # Amazon
    ("x-amavis-alert", r"^(INFECTED|BANNED)"),
    ("x-proofpoint-spam-details", r"\b(phish|malware|impostor)score=([5-9]\d|100)\b"),
    ("x-mimecast-impersonation-protect", r"=true\b"),
    ("x-.*(mailscanner|viruscheck)", r"^Found to be infected"),
    ("x-virus-name", r"^(?!no|clean)\w"),
    # ClamAV, Kaspersky, Cloudflare and others give a verdict of one word.
    ("x-.*(virus|malware|phish|phishing)(-status|-flag|-found)?", r"^(yes|infected|detected)\b"),
    ("x-.*(verdict|status|result|category|disposition)", rf"^({_DANGERS}) *($|[;,(])"),
)


def host_warns(fields: Fields) -> bool:
    for name, value in fields:
        for verdict in _verdicts_in(name):
            if re.search(verdict, value, re.IGNORECASE):
                return True
    return False


@memoized(most_entries=256, longest_key=100)
def _verdicts_in(name: str) -> list[str]:
    """The patterns that mean a warning in a header of this name."""
    return [verdict for header, verdict in _VERDICTS if re.fullmatch(header, name)]

"""Tell whether a host has called a message phishing, spoofed or malware.

Hosts' headers cannot be listed, so they are read for their meaning. None needs to be believed: a forged
warning only leaves its own message in Junk.
"""

import re

from mailfilter.mail.headers import Fields
from mailfilter.mail.limits import MAX_HEADER_LENGTH, MAX_HEADERS

_DANGER = (
    r"phish|virus|malware|malicious|infected|trojan|ransom|spoof|impersonat|impostor|fraud|scam(?![a-z])"
)
_NAMES_DANGER = re.compile(rf"{_DANGER}|threat|(?<![a-z])av(?![a-z])|clamav")
_IS_DANGER = re.compile(rf"(?<!anti)(?<!anti-)(?:{_DANGER})")
_NAMES_VERDICT = re.compile(
    r"spam|junk|scan|filter|verdict|status|result|report|class|categor|reason|warn|alert|secur|detect|"
    r"quarantin|disposition|symbol|flag|tag|label|score|amavis|protect|polic|action|check|analy|risk"
)
# What an author or a list writes, or a scanner says of itself.
_NO_VERDICT = re.compile(
    r"subject|topic|^(?:list|content|resent)-|^disposition-|signature|untrusted|version|message-flag|"
    r"-(?:from|to|sender|id|info|information|engine|scanned|abuse)$"
)
# Microsoft's categories of phishing, impersonation, spoofing and malware, and its safety tips for them,
# of which 9.25 only marks a first contact.
_MICROSOFT = re.compile(
    r"\b(?:cat: ?(?:h?phsh|hphish|intos|[bdgu]imp|spoof|malw|amp|sap|ftbp)\b"
    r"|sfty: ?9\.(?!25)\d|pcl: ?[4-8]\b)"
)
_NOT_PROSE = re.compile(
    r"(?<![^\s<(\[,;])(?:[^\s,;<(\[@:]*+(?:@|://)[^\s,;]*|[\w+/=?-]{60,}+)"  # addresses and encoded data
    r"|content preview:.*?(?=content analysis|$)"
)
_WORD = re.compile(r"[a-z0-9_]+(?:[.-][a-z0-9_]+)*")
_HOST = re.compile(r"[a-z0-9.-]+\.[a-z]{2,3}")
_VALUE = re.compile(r"\s?[=:(]\s?\"?(-?\d+(?:\.\d+)?|[a-z]+)")
_CLEAN = (
    r"no|not|non|none|never|without|false|clean|negative|ok|pass|passed|free|safe|skipped|disabled|unknown"
)
_DENIAL = re.compile(rf"(?<![a-z])(?:{_CLEAN}|scanned|checked|for|nothing|anti)(?![a-z])")
_FINDING = re.compile(
    r"(?<![a-z])(?:yes|true|found|detected|positive|high|suspected|suspicious|fail|failed)(?![a-z])"
)
_OF_A_SCANNER = re.compile(r"[ -]?(?:scan|check|filter|protect|engine|wall|total|free|defin|signat|database)")
_CLAUSE = re.compile(r"[^,;]+")
_LEAST_SCORE = 50  # of 100, as Proofpoint rates each danger


def host_warns(fields: Fields) -> bool:
    return any(_warns(name, value[:MAX_HEADER_LENGTH].lower()) for name, value in fields[:MAX_HEADERS])


def _warns(name: str, value: str) -> bool:
    if _NO_VERDICT.search(name):
        return False
    if name.endswith("authentication-results"):
        return not name.startswith("arc-") and "compauth=fail" in value  # Microsoft's word for spoofed
    if name.endswith("-pcl"):
        value = f"pcl:{value}"
    if ("antispam" in name or name.startswith("x-ms-")) and _MICROSOFT.search(value):
        return True
    is_about_danger = bool(_NAMES_DANGER.search(name))
    if not is_about_danger and not _NAMES_VERDICT.search(name):
        return name.startswith("x-") and value.isalpha() and bool(_IS_DANGER.match(value))
    value = _NOT_PROSE.sub(" ", value)
    if is_about_danger and _affirms(name, value):
        return True
    return any(map(_names_a_danger, _CLAUSE.findall(value)))


def _affirms(name: str, value: str) -> bool:
    """For a header such as `X-Virus: Yes`, whose name is the question."""
    answer = value.partition(";")[0].strip()
    if number := re.fullmatch(r"\d{1,9}(?:\.\d+)?", answer):
        return float(number[0]) >= (_LEAST_SCORE if "score" in name and float(number[0]) > 1 else 0.5)
    if not answer or _DENIAL.search(answer):
        return False
    return bool(_FINDING.search(answer)) or name.endswith(
        ("-name", "-found", "-detected", "-warning", "-alert")
    )


def _names_a_danger(clause: str) -> bool:
    """True of `PHISHING(7.0)` and `found to be infected`, and not of `phishscore=0` or `no virus found`."""
    for word in _WORD.finditer(clause):
        if not (danger := _IS_DANGER.search(word[0])) or _HOST.fullmatch(word[0]):
            continue
        if _OF_A_SCANNER.match(clause, word.start() + danger.end()):
            continue
        if clause.startswith("(0.00)[", word.end()) and "fail" not in word[0]:
            return True  # rspamd gives a virus no score, as it acts on it directly
        if given := _VALUE.match(clause, word.end()):
            if given[1][-1].isdigit():
                if float(given[1]) >= (_LEAST_SCORE if word[0].endswith("score") else 0.01):
                    return True
            elif not _DENIAL.fullmatch(given[1]):
                return True
            continue
        before = _WORD.findall(clause[max(0, word.start() - 40) : word.start()])[-3:]
        near = [each for each in before if "_" not in each] + _WORD.findall(clause[word.end() :][:20])[:1]
        if not any(map(_DENIAL.fullmatch, near)) and not re.match(r"(?:no|not|non)[_-]", word[0]):
            return True
    return False

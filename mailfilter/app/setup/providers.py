"""What `setup` knows about the common providers. docs/providers.md names the sources."""

from typing import NamedTuple


class Provider(NamedTuple):
    title: str
    host: str
    domains: str  # separated by spaces; exact, so that a password never goes to a look-alike's provider
    advice: str
    port: int = 993
    security: str = "tls"
    oauth: str | None = None
    takes_password: bool = True
    user_is_local_part: bool = False
    self_signed: bool = False
    caution: str = ""  # follows the advice, and `check` shows it too


def _under(name: str, endings: str) -> str:
    """The name with each of the endings, for `Provider.domains`."""
    return "".join(f"{name}.{ending} " for ending in endings.split())


GMX_ADVICE = "First allow POP3 and IMAP in the settings of GMX's web mail."
PROVIDERS = {
    "gmail": Provider(
        "Gmail",
        "imap.gmail.com",
        "gmail.com googlemail.com",
        "Gmail needs an app password, not your usual one. Turn on 2-Step Verification, then make one at\n"
        "https://myaccount.google.com/apppasswords (or use OAuth: run setup with --client-id).",
        caution="On Gmail, a move to Spam is also a spam report to Google. Spam is emptied after 30 days.",
        oauth="google",
    ),
    "microsoft": Provider(
        "Outlook.com or Microsoft 365",
        "outlook.office365.com",
        _under("outlook", "com at be cl cz de dk es fr hu ie in it jp kr lv my ph pt sa sg sk")
        + _under("outlook", "co.id co.il co.nz co.th com.au com.br com.gr com.pe com.tr com.vn")
        + _under("hotmail", "com be ca ch de dk es fi fr it nl no se")
        + _under("hotmail", "co.il co.jp co.nz co.uk co.za com.ar com.au com.br com.tr")
        + _under("live", "com at be ca cl cn de dk fr ie in it jp nl no ru se")
        + _under("live", "co.uk co.za com.ar com.au com.mx com.pt com.sg")
        + "msn.com windowslive.com",
        "Microsoft takes no password over IMAP, only OAuth with a client id of your own.",
        caution="Outlook.com has IMAP off until you turn it on: Settings, Mail, Forwarding and IMAP, "
        '"Let devices and apps use IMAP".',
        oauth="microsoft",
        takes_password=False,
    ),
    "icloud": Provider(
        "iCloud",
        "imap.mail.me.com",
        "icloud.com me.com mac.com",
        "iCloud needs an app password, not your usual one. Make one at https://account.apple.com,\n"
        "under Sign-In and Security, App-Specific Passwords.",
        user_is_local_part=True,
    ),
    "yahoo": Provider(
        "Yahoo",
        "imap.mail.yahoo.com",
        _under("yahoo", "com de es fr it se co.nz co.uk com.ar com.au com.br com.mx")
        + "ymail.com rocketmail.com",
        "Yahoo needs an app password, not your usual one. Make one on its Account Security page.",
    ),
    "fastmail": Provider(
        "Fastmail",
        "imap.fastmail.com",
        "fastmail.com fastmail.fm",
        "Fastmail needs an app password, not your usual one. Make one in Settings, Privacy & Security.",
    ),
    "gmx": Provider("GMX", "imap.gmx.net", _under("gmx", "net de at ch eu biz org info"), GMX_ADVICE),
    "gmx.com": Provider("GMX", "imap.gmx.com", _under("gmx", "com us co.uk ca es fr it ie"), GMX_ADVICE),
    "proton": Provider(
        "Proton Mail Bridge",
        "127.0.0.1",
        "proton.me protonmail.com protonmail.ch pm.me",
        "Bridge must be running on this machine. Use the password that Bridge shows, not your Proton one.\n"
        "For its certificate, use Settings, Advanced settings, Export TLS certificates.",
        port=1143,
        security="starttls",
        self_signed=True,
    ),
}
OTHER_NAMES = {
    "google": "gmail",
    "outlook": "microsoft",
    "office365": "microsoft",
    "microsoft365": "microsoft",
}


def by_address(address: str) -> Provider | None:
    domain = address.rpartition("@")[2].lower()
    if domain.endswith(".onmicrosoft.com"):
        return PROVIDERS["microsoft"]
    for provider in PROVIDERS.values():
        if domain in provider.domains.split():
            return provider
    return None


def by_name(name: str) -> Provider | None:
    word = name.lower().replace(" ", "")
    return PROVIDERS.get(OTHER_NAMES.get(word, word))


def by_host(host: str) -> Provider | None:
    for provider in PROVIDERS.values():
        # Not every server on this machine is Bridge.
        if provider.host == host.lower() and not provider.self_signed:
            return provider
    return None

"""Wrap a link as each gateway does. The forms are those of public mail, with made-up tokens."""

import re
import zlib
from base64 import b64encode, urlsafe_b64encode
from urllib.parse import quote


def escaped(url):
    return quote(url, safe="")


def site(url):
    return re.split("[/?#:]", url.partition("//")[2])[0]


def proofpoint_v2(url):
    target = escaped(url).replace("-", "%2D").replace("_", "%5F").replace("%2F", "_").replace("%", "-")
    return f"https://urldefense.proofpoint.com/v2/url?u={target}&d=DwMF&e="


def proofpoint_v3(url):
    taken_out = urlsafe_b64encode("".join(re.findall("[%#*+]", url)).encode()).decode().rstrip("=")
    target = re.sub("[%#*+]+", lambda run: "*" if len(run[0]) == 1 else f"**{chr(63 + len(run[0]))}", url)
    return f"https://urldefense.com/v3/__{target}__;{taken_out}!!Gq7!Ji4$"


def sophos(url):
    target = b64encode(url.encode()).decode()
    return f"https://eu-west-1.protection.sophos.com?d={site(url)}&u={target}&i=NjU0&h=10a4"


def egress(url):
    target = escaped(urlsafe_b64encode(zlib.compress(url.encode())))
    return f"https://links.uk.defend.egress.com/Warning?crId=6a06&Domain=home.example&Base64Url={target}"


def form(pattern, encode=escaped):
    return lambda url: pattern.format(encode(url))


WHOLE = {
    "avanan": form("https://url.avanan.click/v2/___{}___.YXAzOnNh", str),
    "barracuda": form("https://linkprotect.cudasvc.com/url?a={}&c=E,1,x&typo=1"),
    "check point": form("https://protect.checkpoint.com/v2/r01/___{}___.YzJlOm5l", str),
    "cisco": form("http://secure-web.cisco.com/1Wtq-f_Mr/{}"),
    "egress": egress,
    "fortinet": form("https://gw1001.fortimail.com/fmlurlsvc/?fewReq=:B:JVUz=&url={}"),
    "hornetsecurity": form("https://atpscan.global.hornetsecurity.com/?d=Hz&i=&k=Eb5a&u={}"),
    "proofpoint 1": form("https://urldefense.proofpoint.com/v1/url?u={}&k=oIvR"),
    "proofpoint 2": proofpoint_v2,
    "proofpoint 3": proofpoint_v3,
    "safe links": form("https://eur01.safelinks.protection.outlook.com/?url={}&data=05%7Cowner@home.example"),
    "sophos": sophos,
    "symantec": form("https://clicktime.symantec.com/3MnsciF?u={}"),
    "titanhq": form("https://linklock.titanhq.com/analyse?url={}&data=eJxs"),
    "trellix": form("https://protect2.fireeye.com/v1/url?k=8378-e2f3&q=1&u={}"),
    "trend micro": form("https://imsva91-ctp.trendmicro.com:443/wis/clicktime/v1/query?url={}&umid=a"),
    "zix": form("https://link.edgepilot.com/s/93882c79/_t5E?u={}"),
}
SITE_ONLY = {
    "inky": form("https://shared.outlook.inky.com/link?domain={}&t=h.eJxt", site),
    "mimecast": form("https://url.uk.m.mimecastprotect.com/s/YP9XCW?domain={}", site),
}
OPAQUE = {
    "bare mimecast": form("https://protect-us.mimecast.com/s/z9rt{:x}", lambda url: zlib.crc32(url.encode())),
    "old hornetsecurity": form("http://atpscan.global.hornetsecurity.com/index.php?atp_str=6ii{}", len),
    "intermedia": form("https://url.emailprotection.link/?bXk{}~", len),
}

"""Messages built to make a reader slow, large or wrong. benchmarks/fuzz.py times them."""

import base64

from mailfilter.mail.limits import MAX_HTML_WORDS

HEAD = b"From: a@example.org\nSubject: hostile\n"
FULL = 250_000
HAN = "".join(map(chr, range(0x4E00, 0x4E40))).encode()


def fill(unit, size=FULL):
    return unit * (size // len(unit))


def numbered(template, count):
    return b"".join(template.replace(b"#", b"%x" % number) for number in range(count))


def html(source):
    return HEAD + b"Content-Type: text/html\n\n" + source


def header(name, value):
    return b"%s: %s\n%s\nbody" % (name, value, HEAD)


def multipart(part, count, kind=b"mixed"):
    return HEAD + b"Content-Type: multipart/%s; boundary=b\n\n" % kind + (b"--b\n" + part + b"\n") * count


def nested(depth):
    return HEAD + numbered(b"Content-Type: multipart/mixed; boundary=b#x\n\n--b#x\n", depth)


def encoded_messages(depth):
    raw = b"\n" + fill(b"x", 300)
    for _ in range(depth):
        raw = b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n" + base64.encodebytes(raw)
    return HEAD + raw


SHAPES = {
    "empty": lambda: b"",
    "spaced letters": lambda: HEAD + b"\n" + fill(b"a b c d\n"),
    "invisible letters": lambda: HEAD + b"\n" + fill("a\u200bb.\u202e.\u0430".encode()),
    "swelling letters": lambda: HEAD + b"\n" + fill("\ufdfa ".encode()),
    "groups of a code": lambda: HEAD + b"\n" + fill(b"A 1 " * 3 + b"-" * 5000),
    "calendar": lambda: (
        HEAD
        + b"Content-Type: text/calendar\n\nBEGIN:\n"
        + numbered(b"SUMMARY:<b>#" + b"<p>" * 900 + b"\n", 90)
    ),
    "calendars": lambda: multipart(
        b"Content-Type: text/calendar\n\nBEGIN:\n" + numbered(b"URL:<b>#\n", 50), 199
    ),
    "files that claim no type": lambda: multipart(b"Content-Type: a/b\n\n" + b"<" * 1000, 199),
    "no body": lambda: HEAD,
    "every byte": lambda: fill(bytes(range(256))),
    "50 MB": lambda: HEAD + b"\n" + fill(b"word " * 15 + b"\n", 50_000_000),
    "50 MB on one line": lambda: b"x" * 50_000_000,
    "50 MB of headers": lambda: fill(b"a:\n", 50_000_000),
    "mbox lines": lambda: fill(b"From x\n"),
    "bare CRs": lambda: HEAD + b"\n" + fill(b"\r"),
    "8-bit headers": lambda: HEAD + fill(b"X: " + bytes(range(128, 256)) * 4 + b"\n"),
    "8-bit body": lambda: HEAD + b"\n" + fill(bytes(range(128, 256))),
    "8-bit encoded words": lambda: fill(b"X: " + fill(b"=?a?q?\xe9", 15_000) + b"\n"),
    "unknown charsets": lambda: multipart(
        b"Content-Type: text/plain; charset=punycode\n\n" + b"\xe9a" * 600, 199
    ),
    "recipients": lambda: header(b"To", numbered(b"user#@example.org,\n ", 10_000)),
    "To headers": lambda: numbered(b"To: user#@example.org\n", 10_000),
    "open comments": lambda: header(b"To", fill(b"(")),
    "open brackets": lambda: header(b"To", fill(b"<")),
    "open quotes": lambda: header(b"To", fill(b'\\"')),
    "commas": lambda: header(b"To", fill(b"a,", 8000) + fill(b"<a@b>", 7000)),
    "open encoded words": lambda: header(b"Subject", fill(b"=?utf-8?q?a")),
    "encoded words": lambda: header(b"Subject", fill(b"=?x?q?=E9?= =?y?b?6Q?= ")),
    "references": lambda: header(b"References", fill(b"<")),
    "hops": lambda: fill(b"Received: from a (" + fill(b"1:", 900) + b") by b with LMTP\n"),
    "stamps": lambda: fill(
        b"Authentication-Results: a; dkim=pass " + fill(b"a ", 15_000) + b"\nReceived: by b with x\n"
    ),
    "results": lambda: fill(
        b"Authentication-Results: a"
        + fill(b";dkim=pass header.d=" + HAN, 15_000)
        + b"\nReceived: by b with x\n"
    ),
    "semicolons": lambda: header(b"Content-Type", b"text/plain" + fill(b";") + b"charset=x"),
    "quoted semicolons": lambda: header(b"Content-Type", b'text/plain; name="' + fill(b"a;")),
    "parameters in every part": lambda: multipart(
        b'Content-Type: text/plain; name="' + b"a;" * 600 + b"\n", 199
    ),
    "1,500 nested parts": lambda: nested(1500),
    "1,500 nested messages": lambda: HEAD + b"Content-Type: message/rfc822\n\n" * 1500 + fill(b"x\n"),
    "encoded nested messages": lambda: encoded_messages(21),
    "lines under deep parts": lambda: nested(19) + b"\n" + fill(b"--b\n"),
    "encoded lines under deep parts": lambda: (
        HEAD
        + b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
        + base64.b64encode(nested(18) + fill(b"\n"))
    ),
    "messages within deep parts": lambda: (
        HEAD
        + numbered(
            b"Content-Type: multipart/mixed; boundary=b#\n\n--b#\nContent-Type: message/rfc822\n\n", 10
        )
        + fill(b"\n")
    ),
    "parts": lambda: multipart(b"\n", 40_000),
    "long boundaries": lambda: (
        multipart(b"", 1)
        + numbered(b"--b\nContent-Type: multipart/mixed; boundary=#" + b"x" * 990 + b"\n\n", 199)
    ),
    "padding": lambda: HEAD + b"Content-Transfer-Encoding: base64\n\n" + fill(b"AA="),
    "60,000 nested tags": lambda: html(b"<div>" * 60_000),
    "60,000 formatting tags": lambda: html(b"<b>" * 60_000),
    "nested tables": lambda: html(fill(b"<table><td>")),
    "stray end tags": lambda: html(b"<span>" * 4000 + b"</p></x>" * 4000),
    "reopened formatting": lambda: html(b"<p>" + numbered(b"<b a=#>", 4000) + b"<p>x" * 4000),
    "attributes": lambda: html(b"<p " + numbered(b"# ", 50_000) + b">"),
    "attributes up to the limit": lambda: html(b"<p " + numbered(b"# ", MAX_HTML_WORDS - 9) + b">"),
    "foreign images": lambda: html(numbered(b"<img src=//%s#><a href=//%s#>" % (HAN, HAN), 500)),
    "repeated attributes": lambda: html(b"<p " + numbered(b"# ", 8000) + fill(b"zz ", 150_000) + b">"),
    "merged attributes": lambda: html(numbered(b"<body a# b# c# d#>", 8000)),
    "attributes in every part": lambda: multipart(
        b"Content-Type: text/html\n\n<p " + numbered(b"# ", 12_000) + b">", 4
    ),
    "options": lambda: html(b"<select><selectedcontent></selectedcontent>" + fill(b"<option selected>x")),
    "style sheet": lambda: html(
        b"<style>" + numbered(b".#,", 20_000) + b"p{" + fill(b"color:red;", 90_000) + b"}</style>"
    ),
    "long rule": lambda: html(
        b"<style>p{background:" + fill(b"x", 100_000) + b"}</style>" + numbered(b"<p a#>", 7000)
    ),
    "open style": lambda: html(b"<style>" + fill(b"/*{") + b"</style>"),
    "nested links": lambda: html(fill(b"<a href=//x.example>word")),
    "long links": lambda: HEAD + b"\n" + fill(b"http://" + b"@" * 20_000 + b" "),
    "swelling hosts": lambda: HEAD + b"\n" + numbered(("http://#" + "\ufdfa" * 200 + " ").encode(), 400),
    "foreign hosts": lambda: multipart(b"\n" + numbered(b"www.%s# " % HAN, 300), 20),
}

"""Feed hostile and random bytes to our message reading and tokenizing.

    python -m benchmarks.fuzz shapes                  CPU time and memory of each hostile shape
    python -m benchmarks.fuzz run FOLDER [SECONDS]    coverage-guided fuzzing; needs the extra [fuzz]

FOLDER keeps the inputs, and any that fails. Make each failure a case in tests/mail/test_hostile.py.
"""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.mail.hostile import SHAPES

MOST_SECONDS = 1
LONGEST_INPUT = 4000
# Coverage cannot see inside a regular expression, so the fuzzer is told the words that ours look for.
WORDS = [
    *(
        "Received: from ",
        " by ",
        " with LMTP",
        " with ESMTP",
        " (a.example [192.0.2.1])",
        "[IPv6:2001:db8::1]",
    ),
    *("Authentication-Results: ", "; dkim=pass header.d=", "; spf=fail smtp.mailfrom=", "mx.google.com"),
    *("From: ", "To: ", "Date: ", "Mon, 1 Jan 2024 10:00:00 +0100", "References: <", "=?utf-7?q?", "+2AA-"),
    *("=?utf-8?b?", "?=", "Content-Type: ", "multipart/alternative; boundary=b\n\n--b\n", "message/rfc822"),
    *("text/html", "; charset=", "; name*0*=", "; name*=utf-8''", "; boundary*=", "\n\n", "\r\n", "%ff"),
    *("Content-Transfer-Encoding: ", "base64", "quoted-printable", "x-uuencode", "begin 600 a\n", "utf-16"),
    *("<style>", "<a href=", "<img src=", " style=", "font-size:", "color:#", "rgb(", "&#xd800;", "http://"),
    *("<svg>", "<template>", "<select>", "<table>", "<frameset>", " hidden", "www.", "xn--"),
]


def measure(name):
    from mailfilter.clues.tokens import tokenize
    from mailfilter.mail.message import read_message

    tokenize(read_message(b"From: a@example.org\nContent-Type: text/html\n\n<p>Load what is loaded late."))
    raw = SHAPES[name]()
    peak, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    tokenize(read_message(raw))
    return time.process_time() - start, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak) / 1024


def shapes():
    # A fresh process for each, since peak memory never falls.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        results = sorted(zip(pool.map(measure, SHAPES), SHAPES, strict=True), reverse=True)
    for (seconds, megabytes), name in results:
        print(f"{seconds:6.3f} s {megabytes:5.0f} MB  {name}")
    return results[0][0][0] >= MOST_SECONDS


def run(folder, seconds="300"):
    import atheris

    with atheris.instrument_imports(include=["mailfilter", "email"]):
        from tests.mail.invariants import check_reading

    from tests.support.letters import Letters

    inputs, words = Path(folder, "inputs"), Path(folder, "words")
    inputs.mkdir(parents=True, exist_ok=True)
    letters = Letters()
    seeds = [letters.ham("receipt"), letters.spam("lottery"), *(make()[:600] for make in SHAPES.values())]
    for number, seed in enumerate(seeds):
        (inputs / f"seed{number}").write_bytes(seed)
    words.write_text("".join('"\\x' + word.encode().hex(" ").replace(" ", "\\x") + '"\n' for word in WORDS))
    options = {
        "max_total_time": seconds,
        "max_len": LONGEST_INPUT,
        "timeout": 5 * MOST_SECONDS,  # an input is read several times
        "dict": words,
        "artifact_prefix": f"{folder}/",
    }
    atheris.Setup(
        [sys.argv[0], str(inputs), *(f"-{key}={value}" for key, value in options.items())], check_reading
    )
    atheris.Fuzz()


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["shapes"]:
            sys.exit(shapes())
        case ["run", *arguments] if len(arguments) in (1, 2):
            run(*arguments)
        case _:
            sys.exit(__doc__)

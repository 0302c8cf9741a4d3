import pytest

from mailfilter.mail.headers import split_message
from mailfilter.mail.warnings import host_warns


def warns(header):
    return host_warns(split_message(f"{header}\nFrom: a@bank.example\n\nphishing".encode()).fields)


@pytest.mark.parametrize(
    "header",
    [
        *[
            f"X-Forefront-Antispam-Report: CIP:198.51.100.7;SCL:5;SFV:SPM;\n CAT:{category};DIR:INB;"
            for category in ("PHSH", "HPHSH", "HPHISH", "MALW", "SPOOF", "DIMP", "UIMP", "GIMP", "AMP")
        ],
        "X-Forefront-Antispam-Report: CAT:NONE;SFTY:9.19;",
        "X-MS-Exchange-Organization-PCL: 8",
        "Authentication-Results: spf=none; compauth=fail reason=001",
        "X-Forefront-Antispam-Report: CIP:198.51.100.7;SCL:6;SFV:BLK;CAT:NONE;",
        "X-Spam-Status: Yes, score=99 tests=USER_IN_BLOCKLIST",
        "X-SES-Virus-Verdict: FAIL",
        "X-CFEmailSecurity-Disposition: MALICIOUS",
        "X-Mimecast-Impersonation-Protect: Policy=Default;Similar Internal Domain=true;Targeted=false",
        pytest.param("X-Padding: 1\n" * 600 + "X-Virus-Status: Infected", id="after many headers"),
        pytest.param(f"X-Spam-Status: Yes, tests={'PADDING,' * 3000}URIBL_PHISH", id="in a long header"),
        "X-Gm-Phishy: 1",
        "X-Virus-Status: Infected (Eicar-Signature)",
        "X-Virus-Flag: YES",
        "X-Virus-Name: Win.Dropper.Agent-1",
        "X-Amavis-Alert: INFECTED, message contains virus: Eicar",
        "X-Uni-MailScanner: Found to be infected",
        "X-Spamd-Result: default: True [9 / 15]; R_SPF_ALLOW(-0.2)[]; PHISHING(4.00)[a.example->b.example]",
        "X-Spamd-Result: default: False [7.0 / 15.0]; CLAM_VIRUS(0.00)[Eicar]",
        "X-Spam-Status: Yes, score=9.1 tests=HTML_MESSAGE,\n\tURIBL_PHISH,NO_RELAYS autolearn=no",
        "X-Spam-Status: Yes, score=9 tests=[DKIM_VALID=-0.1, FROM_SPOOFED=2.5]",
        "X-Proofpoint-Spam-Details: rule=spam spamscore=0 phishscore=100 malwarescore=0",
        "X-Acme-Verdict: phishing",
        "X-Acme-Category: Malware; action=junk",
        "X-KLMS-AntiPhishing: Detected",
    ],
)
def test_a_warning_is_heard(header):
    assert warns(header)


@pytest.mark.parametrize(
    "header",
    [
        "X-Forefront-Antispam-Report: CIP:198.51.100.7;SCL:5;SFV:SPM;H:virus.example.com;CAT:SPM;SFTY:;",
        "X-Forefront-Antispam-Report: CAT:NONE;SFTY:9.25;",
        "X-Microsoft-Antispam: BCL:0;PCL:0;",
        "Authentication-Results: spf=pass smtp.mailfrom=phishing.example; compauth=pass reason=100",
        "X-Zoho-Virus-Status: 1",
        "X-Mimecast-Impersonation-Protect: Policy=Impersonation Protection;Similar Internal Domain=false",
        "X-CLOUD-SEC-AV-Sent: true",
        "X-Virus-Scanned: Yes",
        "X-SES-Virus-Verdict: PASS",
        "X-Amavis-Alert: BAD HEADER SECTION, Duplicate header field",
        "X-Spamd-Result: default: False [7.0 / 15.0]; CLAM_VIRUS_FAIL(0.00)[failed to scan]",
        "X-Gm-Phishy: 0",
        "X-Gm-Spam: 1",
        "X-Virus-Status: Clean",
        "X-Virus-Scanned: Debian amavisd-new at mx.home.example",
        "X-Virus-Found: No",
        "X-Antivirus: Avast (VPS 250303-2, 03/03/2025), Inbound message",
        "X-AntiVirus: checked by Vexira MailArmor, no virus found",
        "X-Uni-MailScanner: Found to be clean",
        "X-Acme-Scan: scanned for viruses and malware",
        "X-Acme-Status: virus-free",
        "X-Acme-Result: spam=yes phishing=no malware=false",
        "X-KLMS-AntiPhishing: not scanned, disabled by settings",
        "X-Proofpoint-Virus-Version: vendor=baseguard engine=ICAP:2.0.293",
        "X-Proofpoint-Spam-Details: rule=spam spamscore=99 phishscore=0 malwarescore=0 impostorscore=3",
        "X-Spam-Status: Yes, score=6.1 required=5.0 tests=BAYES_99,HTML_MESSAGE",
        "X-Spam-Report: Content preview: that phishing mail [...] Content analysis details: 5.0 BAYES_99",
        "X-Phishing-Score: 3",
        "Subject: Phishing: yes, a virus was detected",
        "Thread-Topic: malware",
        "X-Original-Subject: phishing",
        "Reply-To: Fraud Team <fraud@bank.example>",
        "List-Id: <phishing-reports.lists.example>",
        "X-Report-Abuse: Report phishing to abuse@mailer.example",
        "Keywords: phishing",
        "Organization: Fraud Office",
    ],
)
def test_a_clean_bill_plain_spam_and_the_authors_own_words_are_no_warning(header):
    assert not warns(header)

"""Made-up mail whose category is beyond doubt. `letters` is a Letters."""

NEWS = "Garden Club <news@gardenclub.example>"
SHOP = "Book Shop <orders@bookshop.example>"
FOOTER = (
    "This is an automatic message about your account. Please do not reply to it.\n"
    "Book Shop Ltd, 4 Mill Lane, Leeds. Registered in England. Questions are answered on our help pages."
)


def mailing(letters, sender=NEWS, headers=None, **details):
    offer = {"List-Unsubscribe": "<https://gardenclub.example/unsubscribe>"} | (headers or {})
    body = (
        "View this newsletter in your browser.\nNew this week: our spring collection has arrived.\n"
        "Read our guide to pruning roses, and discover the latest stories from our gardeners.\n"
        "Members save on bulbs until Sunday. Shop now.\nFollow us on Facebook and Instagram.\n"
        "You get this newsletter because you subscribed. Update your preferences or unsubscribe."
    )
    return letters.ham("newsletter", sender=sender, body=body, headers=offer, **details)


def notice(letters, subject, body, sender=SHOP, **details):
    return letters.ham("receipt", sender=sender, subject=subject, body=f"{body}\n{FOOTER}", **details)


def receipt(letters, item="Two paperbacks", **details):
    number = 481200 + letters.count
    body = (
        f"Thank you for your order. Order number: {number}\n{item}: 23.80 euros\n"
        "We charged your card, and the invoice is in your account. Your order will be delivered on Tuesday."
    )
    return notice(letters, f"Your receipt for order {number}", body, **details)


def code(letters, **details):
    body = "Your verification code is 739104. Enter it to sign in. It expires in ten minutes."
    return notice(letters, "Your sign-in code", body, **details)


def reset(letters, **details):
    body = "We received a request to reset your password. If you did not request it, ignore this email."
    return notice(letters, "Reset your password", body, **details)

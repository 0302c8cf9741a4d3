"""What the public lists do not say. Model-written from general knowledge, and part of the clues' meaning."""

# Anyone can have an address there, also as a provider's customer. `name.*` is that name under any ending.
FREE_MAIL = """
    aol.* gmx.* hotmail.* live.* outlook.* yahoo.* yandex.* 126.com 139.com 163.com 189.cn 21cn.com abv.bg
    aim.com alice.it aliyun.com arcor.de att.net bellsouth.net bigpond.com bk.ru bluewin.ch bol.com.br
    btinternet.com centrum.cz charter.net citromail.hu comcast.net consultant.com cox.net daum.net
    docomo.ne.jp earthlink.net email.com email.cz excite.com ezweb.ne.jp fastmail.com fastmail.fm
    foxmail.com free.fr freemail.hu freenet.de gmail.com googlemail.com hanmail.net hey.com hushmail.com
    icloud.com ig.com.br inbox.lv inbox.ru interia.pl juno.com laposte.net libero.it list.ru lycos.com
    mac.com mail.com mail.de mail.ee mail.ru mailbox.org mailfence.com me.com msn.com nate.com naver.com
    netscape.net o2.pl onet.pl op.pl optonline.net orange.fr pm.me posteo.de posteo.net proton.me
    protonmail.ch protonmail.com qq.com rambler.ru rediffmail.com rocketmail.com rogers.com rr.com sapo.pt
    sbcglobal.net seznam.cz sfr.fr shaw.ca sina.cn sina.com sky.com sohu.com t-online.de telenet.be
    terra.com.br tiscali.it tom.com tuta.com tuta.io tutamail.com tutanota.com ukr.net uol.com.br usa.com
    verizon.net virgilio.it wanadoo.fr web.de wp.pl ya.ru yeah.net ymail.com ziggo.nl zoho.com zohomail.com
"""

# They send for their customers, and count clicks on their links.
BULK_MAILERS = """
    acemlna.com activehosted.com amazonses.com aweber.com awstrack.me beehiiv.com brevo.com brevosend.com
    campaign-archive.com ccsend.com cmail19.com cmail20.com constantcontact.com convertkit-mail.com
    convertkit-mail2.com createsend.com createsend1.com customeriomail.com e2ma.net eepurl.com
    elasticemail.com emlnk.com exacttarget.com exct.net getresponse.com hubspotemail.net hubspotlinks.com
    klaviyomail.com klclick.com klclick1.com klclick2.com klclick3.com list-manage.com mailchi.mp
    mailchimpapp.com mailchimpapp.net mailerlite.com mailgun.net mailgun.org mailjet.com maillist-manage.com
    mandrillapp.com mcsv.net mjt.lu mlsend.com mtasv.net omnisend.com postmarkapp.com pstmrk.it resend.dev
    rs6.net sendgrid.info sendgrid.net sendibm1.com sendibt2.com sendibt3.com sendinblue.com
    shopifyemail.com sparkpostmail.com substack.com
"""

# Anyone can put a page or a tenant there, beyond those that the Public Suffix List names.
FREE_HOSTING = """
    000webhostapp.com backblazeb2.com core.windows.net firebasestorage.googleapis.com fleek.co gappssmtp.com
    glitch.me godaddysites.com lighthouse.storage mystrikingly.com onmicrosoft.com repl.co secureserver.net
    sites.google.com storage.googleapis.com telegra.ph vps.ovh.net weebly.com
"""

# Listed as shorteners, but they lead only to their owner's site.
OWN_SHORT_NAMES = "amzn.to db.tt maps.app.goo.gl wp.me youtu.be"

# A first year costs next to nothing, or did. No country's own ending belongs here unless it was given away.
CHEAP_ENDINGS = """
    autos bar beauty best bid biz.id boats bond buzz cam cf cfd christmas click club cyou date download
    faith fit forum fun ga gq hair help homes icu lat life link live loan lol makeup men ml mom monster
    motorcycles my.id online party pics pro pw quest racing rest review ru.com sa.com sbs shop site skin
    space store stream tk today top trade uno vip website win work world xin xyz yachts za.com
"""

# Only a public body or a school can register under these, alone or before a country's ending.
INSTITUTIONS = "ac edu go gob gouv gov govt gv mil"

# Names that fraud borrows, without their spaces. Left out: everyday words, and names that many people bear.
BRANDS = """
    aaa aarp abnamro acehardware adobe aeon airbnb alibaba aliexpress amazon americanexpress amex appleid
    applepay auspost australiapost bancodobrasil bankofamerica barclays bbva bestbuy binance bitdefender
    bluecross bnpparibas bookingcom bradesco britishgas caixabank canadapost capitalone cashapp chasebank
    chronopost citibank coinbase colissimo comcast commerzbank correios correos costco cpanel creditagricole
    cvs deutschebank deutschepost dewalt dhl disneyplus dkb docusign dpd dropbox ebay evri expedia ezpass
    facebook fedex geeksquad geico gmail godaddy google harborfreight hmrc homedepot hsbc hulu icloud ikea
    instagram interactivebrokers intuit ionos irs itau jcb klarna kohls kroger lidl linkedin lloyds lowes
    macys marriott mastercard mcafee mcdonalds medicare mercadolivre mercadopago mercari metamask microsoft
    mufg natwest netflix nortonlifelock nubank office365 omahasteaks onedrive oralb paypal paypay postbank
    posteitaliane postnl quickbooks rabobank raiffeisen rakuten revolut robinhood royalmail samsclub samsung
    santander sfexpress sharepoint shopify siriusxm smbc sparkasse spotify starbucks statefarm swisspost
    targobank telekom temu tesco tiktok tmobile tractorsupply trustwallet tupperware unitedhealthcare ups
    usaa usps venmo verizon vodafone volksbank volksbanken walgreens walmart wellsfargo westernunion
    wetransfer whatsapp xfinity zelle
"""

# The same in scripts that put no space between words.
UNSPACED_BRANDS = """
    えきねっと アマゾン イオン エポスカード セゾン メルカリ ヤマト運輸 ゆうちょ みずほ りそな 三井住友 三菱UFJ
    佐川急便 国税庁 日本郵便 東京電力 楽天 京东 中国邮政 工商银行 建设银行 招商银行 支付宝 淘宝 顺丰 順豐
"""

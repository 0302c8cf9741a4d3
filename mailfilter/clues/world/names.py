"""What the public lists do not say. Model-written from general knowledge."""

# Mail for anyone, or for a provider's customers, that the public list lacks. `name.*` has any ending.
FREE_MAIL = """
    aol.* gmx.* hotmail.* live.* outlook.* yahoo.* yandex.* au.com biglobe.ne.jp daum.net docomo.ne.jp
    ezweb.ne.jp hey.com hinet.net inbox.lv kakao.com mailbox.org nate.com netvigator.com nifty.com ocn.ne.jp
    plala.or.jp sfr.fr so-net.ne.jp softbank.ne.jp tuta.com tuta.io tutamail.com tutanota.com wo.cn
"""

# The public list of free mail has these too, but only a firm or a school writes from them.
NOT_FREE_MAIL = """
    alibaba.com berlin.de clerk.com cox.com easypost.com eurosport.com facebook.com facebookmail.com
    googlegroups.com indeedemail.com law.com mailinblack.com medscape.com mydomain.com name.com nus.edu.sg
    o2.co.uk space.com techspot.com telstra.com.au unican.es
"""

# They pass on the mail sent to an alias, under its author's name and an address of their own.
APPLE_RELAY = "privaterelay.appleid.com"
RELAYS = f"""
    {APPLE_RELAY} 33mail.com 8alias.com 8shield.net addy.io addymail.com aleeas.com anonaddy.com
    anonaddy.me dralias.com duck.com mozmail.com passfwd.com passinbox.com passmail.com passmail.net
    relay.firefox.com silomails.com simplelogin.co simplelogin.com simplelogin.fr slmail.me slmails.com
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

# Countries' endings that are sold to all the world, as generic ones are.
WORLDWIDE_ENDINGS = "ac ai cc co gg gl im io ly me sh so to tv ws"

# Only a public body or a school can register under these, alone or before a country's ending.
INSTITUTIONS = "ac edu go gob gouv gov govt gv mil"

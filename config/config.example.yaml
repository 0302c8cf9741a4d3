# An example config. `mailfilter setup` writes a shorter one to ~/.config/mailfilter/config.yaml.
# Only host, user and one source of the password are needed. docs/configuration.md has every key.

# state_dir: ~/.local/state/mailfilter
# budget: 1 in 1000      # how much good mail may be junked
# settle_hours: 48       # mail that is left where it is for this long can become a lesson
# starter: shipped       # the model to begin with: shipped, none, or a model file
# language: en           # of the notes: de, en, es, fr, it, nl, pl or pt
# poll_seconds: 60       # the longest wait between two looks at the folders
# log_level: info
# household: false       # true: spam that one owner junks counts for all the accounts

# Told when sorting stops, and when it works again. docs/service.md has more examples.
alert_command: notify-send mailfilter "$(cat)"

allow: [friend@example.org]   # addresses and domains to keep in the inbox
block: [example.com]          # and ones to junk

accounts:
  - host: imap.example.org
    user: me@example.org
    password_file: me.password   # beside this file; its first line is the password
    digest: weekly               # a note in the inbox on what was done
    # rescue: true               # return trusted mail that the provider put in Junk

  - name: work
    host: mail.example.net
    port: 143
    security: starttls
    user: me
    password_command: pass show mail/work
    mark_read: true              # mark the spam that is moved as read
    folders:
      junk: Spam Email           # only if it is not found by itself
      unsure: Unsure             # doubtful mail goes here instead of staying in the inbox
      block: Block               # put a message here to block its sender
      allow: Allow               # and here to allow them
      later: Later               # newsletters and promotions go here
      filing: [Receipts, Filed/*]  # mail follows what you filed in these; /* is every folder below
      watch: [Lists]             # sorted like the inbox

  - host: outlook.office365.com
    user: me@outlook.example
    watch_only: true             # learn and record, but move nothing
    looked_after_by: work        # that account gets the notes, and sees senders and subjects
    oauth:                       # then run `mailfilter login`
      provider: microsoft
      tenant: consumers          # for a personal account; at work, your domain
      client_id: 00000000-0000-0000-0000-000000000000

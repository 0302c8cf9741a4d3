# An example. See docs/service.md, "In a container".
services:
  mailfilter:
    build:
      context: .
      dockerfile: Containerfile
    image: localhost/mailfilter
    restart: unless-stopped
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges"]
    volumes: ["data:/data"]  # the config, the lessons and the OAuth tokens
    secrets: [imap_password]  # with OAuth, remove this line and the last three
    stop_grace_period: 15s
    healthcheck:  # podman drops the image's own
      test: [CMD, mailfilter, status, --check]
      interval: 2m
      timeout: 30s
      start_period: 5m

volumes:
  data:

secrets:
  imap_password:
    file: ./imap.password  # user 1000 must be able to read it

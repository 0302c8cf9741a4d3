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
    volumes:
      - data:/data  # the config, the lessons and the OAuth tokens
      # With OAuth, remove the next line. A compose secret would be unreadable under SELinux, for lack of the z.
      - ./imap.password:/run/secrets/imap_password:ro,z  # user 1000 must be able to read it
    stop_grace_period: 15s
    healthcheck:  # podman drops the image's own
      test: [CMD, mailfilter, status, --check]
      interval: 2m
      timeout: 30s
      start_period: 5m

volumes:
  data:

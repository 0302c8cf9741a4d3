# See docs/service.md, "In a container".
ARG BASE=docker.io/library/debian:13-slim

FROM $BASE AS base
# curl is for alert_command, nano for the config, and tini collects what such commands leave running.
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates curl nano python3 tini \
 && rm -rf /var/lib/apt/lists/*

FROM base AS build
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv
COPY pyproject.toml README.md hatch_build.py /source/
COPY models/starter.joblib models/domains.py models/domains.txt /source/models/
COPY mailfilter /source/mailfilter
RUN python3 -m venv /opt/mailfilter && /opt/mailfilter/bin/pip install --no-cache-dir --only-binary :all: /source

FROM base
COPY --from=build /opt/mailfilter /opt/mailfilter
RUN echo "mailfilter:x:1000:1000::/data:/bin/sh" >> /etc/passwd && install -d -m 700 -o 1000 -g 1000 /data
ENV PATH=/opt/mailfilter/bin:$PATH HOME=/data LANG=C.UTF-8 \
    MAILFILTER_CONTAINER=1 MAILFILTER_CONFIG=/data/config.yaml XDG_STATE_HOME=/data
USER 1000:1000
WORKDIR /data
VOLUME /data
HEALTHCHECK --interval=2m --timeout=30s --start-period=5m CMD ["mailfilter", "status", "--check"]
ENTRYPOINT ["tini", "--", "mailfilter"]
CMD ["run"]

# Two images: `site` (also the coordinator) and `worker`. docker-compose.yml builds and runs both.
# Debian 12, because Robocode needs the security manager of its Java 17.
ARG BASE=docker.io/library/debian:12-slim

FROM $BASE AS python
ARG DEBIAN_FRONTEND=noninteractive
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl python3 tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home ringside
ENV LANG=C.UTF-8 PYTHONUNBUFFERED=1 OPENBLAS_NUM_THREADS=1 MALLOC_ARENA_MAX=2


FROM python AS build
ARG DEBIAN_FRONTEND=noninteractive
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3-venv \
    && python3 -m venv /opt/uv \
    && /opt/uv/bin/pip install --no-cache-dir uv \
    && python3 -m venv --without-pip /opt/ringside
ENV VIRTUAL_ENV=/opt/ringside UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /source
COPY pyproject.toml requirements.lock ./
RUN /opt/uv/bin/uv pip install -r pyproject.toml --extra postgres --extra s3 --constraint requirements.lock
COPY . .
RUN /opt/uv/bin/uv pip install --no-deps .


FROM python AS worker
ARG DEBIAN_FRONTEND=noninteractive
# More Debian packages for bots, such as python3-numpy.
ARG EXTRA_PACKAGES=""
RUN mkdir -p /usr/share/man/man1 \
    && apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap libseccomp2 \
        g++ gcc golang-go make nodejs openjdk-17-jdk-headless perl robocode rustc sbcl $EXTRA_PACKAGES \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o ringside /cores \
    && ln -s /opt/ringside/bin/ringside /usr/local/bin/
COPY --from=build /opt/ringside /opt/ringside
# Current toolchains, in place of Debian's: names for `ringside languages install`, or `none`. They are for x86-64 only.
ARG RUNTIMES="csharp go javascript kotlin rust typescript"
ENV RINGSIDE_RUNTIMES=/opt/ringside-runtimes
RUN [ "$RUNTIMES" = none ] || [ "$(uname -m)" != x86_64 ] || ringside languages install --no-test $RUNTIMES
# The worker adds the runtimes that its site has installed.
RUN install -d -o ringside $RINGSIDE_RUNTIMES && rm -f $RINGSIDE_RUNTIMES/.lock
USER ringside
WORKDIR /home/ringside
ENV RINGSIDE_CORE_CLAIMS=/cores
CMD ["ringside", "worker"]


FROM python AS site
RUN install -d -o ringside -m 700 /data && ln -s /opt/ringside/bin/ringside /usr/local/bin/
COPY docker/generate-secrets /usr/local/bin/
COPY --from=build /opt/ringside /opt/ringside
USER ringside
ENV RINGSIDE_DATA=/data RINGSIDE_RUNTIMES=/data/runtimes
EXPOSE 8000
CMD ["ringside", "site", "--host", "0.0.0.0"]

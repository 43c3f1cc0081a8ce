FROM python:3.13-slim AS build
COPY . /source
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheels /source

FROM python:3.13-slim
# The wheel is mounted and not copied, so no layer holds it or the source.
RUN --mount=from=build,source=/wheels,target=/wheels \
    pip install --no-cache-dir /wheels/*.whl && useradd --create-home swampwatch
USER swampwatch
WORKDIR /home/swampwatch
RUN swampwatch warm
EXPOSE 5006
HEALTHCHECK CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:5006/liveness', timeout=5)"]
# The container's own interfaces; `docker run -p` decides who can reach them.
ENTRYPOINT ["swampwatch", "serve", "--address", "0.0.0.0"]

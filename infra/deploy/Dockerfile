# Build from the repository's root:
#   docker build -f infra/deploy/Dockerfile --target api -t matchdeck .
#   docker build -f infra/deploy/Dockerfile --target batch -t matchdeck-batch .
FROM python:3.11-slim-bookworm AS base
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 matchdeck \
    && install -d -o matchdeck -m 700 /var/lib/matchdeck
ENV MATCHDECK_HOME=/var/lib/matchdeck PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1
ENTRYPOINT ["matchdeck"]

# The jobs and Airflow, with Java and the jars of Delta and S3, so that a run downloads nothing.
FROM base AS batch
RUN apt-get update \
    && apt-get install -y --no-install-recommends openjdk-17-jre-headless procps \
    && rm -rf /var/lib/apt/lists/*
RUN --mount=target=/src pip install --constraint /src/requirements.lock "/src[airflow]"
USER 10001
RUN python -c "from infra.local.java import spark_jars; from infra.settings import Settings; spark_jars(Settings(lake_url='s3a://any'))"
CMD ["run", "decks"]

# The API and the worker: no Spark, no Java.
FROM base AS api
RUN --mount=target=/src pip install --constraint /src/requirements.lock /src
USER 10001
EXPOSE 8000
CMD ["serve", "--host", "0.0.0.0"]

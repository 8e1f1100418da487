# Build from the repository's root: docker build -f deploy/Dockerfile -t zvonek .
FROM python:3.11-slim AS build
RUN python -m venv /opt/zvonek
WORKDIR /source
COPY requirements.txt pyproject.toml README.md ./
COPY dashboard dashboard
COPY migrations migrations
COPY pipeline pipeline
COPY templates_store templates_store
# The pins serve as constraints, so that the development tools among them stay out.
RUN /opt/zvonek/bin/pip install --no-cache-dir --constraint requirements.txt ".[ses]"

FROM python:3.11-slim
RUN useradd --uid 10001 --home-dir /data --create-home zvonek
COPY --from=build /opt/zvonek /opt/zvonek
ENV PATH=/opt/zvonek/bin:$PATH ZVONEK_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["zvonek"]
CMD ["serve", "--host", "0.0.0.0"]

FROM python:3.11-slim

RUN --mount=type=bind,target=/source pip install --no-cache-dir /source \
    && useradd --create-home --home-dir /data reqgraph

USER reqgraph
WORKDIR /data
# REQGRAPH_USER names the first admin. The sentence encoder is kept in /data/.cache.
ENV REQGRAPH_USER=admin PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8321

ENTRYPOINT ["reqgraph"]
CMD ["serve", "--host", "0.0.0.0"]

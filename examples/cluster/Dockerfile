# The build context is the folder with the archive: docker build -f examples/cluster/Dockerfile cli/target
FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends openjdk-17-jre-headless curl \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system --uid 8750 cloakroom \
 && install -d -o cloakroom /var/lib/cloakroom /srv/staging /srv/out
ADD cloakroom-*.tar.gz /opt/
RUN ln -s /opt/cloakroom-*/bin/cloakroom /usr/local/bin/
USER cloakroom
WORKDIR /var/lib/cloakroom
ENV JAVA_OPTS=-Xmx256m
EXPOSE 8750
HEALTHCHECK --start-period=60s CMD ["curl", "-fsS", "http://127.0.0.1:8750/readyz"]
ENTRYPOINT ["cloakroom"]
CMD ["serve", "--config", "/etc/cloakroom/cloakroom.yaml"]

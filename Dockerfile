# Drover itself, for docker-compose.yml. Only the classic builder's syntax is used.
# BASE needs node, npm and git.
ARG BASE=node:24-bookworm

FROM ${BASE} AS build
WORKDIR /opt/drover
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund && chmod -R a+rX .

FROM ${BASE}
# Debian's packages that the base lacks. Workers need git-lfs for repositories that use it.
ARG PACKAGES=git-lfs
RUN [ -z "$PACKAGES" ] || { apt-get update && apt-get install --yes --no-install-recommends $PACKAGES && rm -rf /var/lib/apt/lists/*; }
COPY --from=build /opt/drover /opt/drover
RUN ln -s /opt/drover/dist/cli/main.js /usr/local/bin/drover && install -d -m 700 -o 1000 -g 1000 /data
USER 1000:1000
# Other agents' programs are installed here on first use.
ENV XDG_CACHE_HOME=/data/cache
WORKDIR /workflow
ENTRYPOINT ["drover"]
CMD ["start", "--data-dir", "/data"]

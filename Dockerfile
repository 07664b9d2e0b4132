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
COPY --from=build /opt/drover /opt/drover
RUN ln -s /opt/drover/dist/cli/main.js /usr/local/bin/drover && install -d -m 700 -o 1000 -g 1000 /data
USER 1000:1000
WORKDIR /workflow
ENTRYPOINT ["drover"]
CMD ["start", "--data-dir", "/data"]

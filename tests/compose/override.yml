# What stands in for the outside world: a model and a git server, on the project's own network.
x-stand-in: &stand-in
  image: ${COMPOSE_PROJECT_NAME}:local
  pull_policy: never
  init: true

services:
  control:
    build: { args: { PACKAGES: "" } }
  model:
    <<: *stand-in
    entrypoint: [node, /model.mjs]
    volumes: ["${MODEL_PROGRAM}:/model.mjs:ro"]
  git:
    <<: *stand-in
    user: ${REPOSITORY_OWNER}
    entrypoint: git daemon --export-all --enable=receive-pack --base-path=/git
    volumes: ["${REPOSITORY}:/git/app.git"]

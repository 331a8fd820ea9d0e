# e2e/deploy.test.ts runs these steps without a container engine, so each RUN stays inside its WORKDIR.

FROM node:24.11.1-bookworm-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run --silent build
# The packed files are those that package.json lists, which leaves out the sources and the tests.
# The Qdrant client names TypeScript as a peer, so pruning keeps it, but nothing loads it.
RUN tar -xzf "$(npm pack --silent --ignore-scripts)" \
  && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
  && rm -rf node_modules/typescript node_modules/@typescript \
  && mv node_modules package/ \
  && mkdir -p volume/secrets volume/models

FROM node:24.11.1-bookworm-slim
COPY --from=build /src/package /app
# A new volume takes its owner from the folder that it covers.
COPY --from=build --chown=1000:1000 /src/volume /data
WORKDIR /app
ENV NODE_ENV=production HOST=0.0.0.0 DATA_DIR=/data OPS_PORT=9464
USER 1000:1000
EXPOSE 3000 9464 50051
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.OPS_PORT}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
# Node 24 would let each young heap grow to four times the size, which costs about 100 MB and gains no speed.
ENTRYPOINT ["node", "--scavenger-max-new-space-capacity-mb=8", "/app/dist/cli/main.js"]
CMD ["up"]

FROM node:22.20.0-bookworm-slim AS base
WORKDIR /app

FROM base AS build
COPY . .
# `npm ci` also builds, through the `prepare` script.
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM base
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/cassandra cassandra
COPY --from=build /app/dist dist
USER node
EXPOSE 3000
HEALTHCHECK --interval=10s --start-period=30s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then((r) => process.exit(r.ok ? 0 : 1))"]
# Needs DATABASE_URL and JWT_SECRET.
CMD ["node", "dist/src/main.js"]
